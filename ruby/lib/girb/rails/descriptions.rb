# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The part of the describer that knows records, relations and params. Their own `inspect`
      # would run queries, leave out errors and changes, or show filtered values.
      module Descriptions
        # A record that stands alone gets this much, and as much again for its errors and changes.
        RECORD_BYTES = 600
        MAX_SQL_BYTES = 1000
        FRAMEWORK_CLASSES = %w[ActiveRecord::Base AbstractController::Base ActionView::Base].freeze
        # What Rails keeps in their instances, beside the variables that start with an underscore.
        FRAMEWORK_VARIABLES = %i[
          @aggregation_cache @association_cache @attributes @current_template @destroyed @destroyed_by_association
          @errors @lookup_context @marked_for_destruction @marked_for_same_origin_verification
          @mutations_before_last_save @mutations_from_database @new_record @new_record_before_save
          @output_buffer @previously_new_record @primary_key @readonly @rendered_format @strict_loading
          @strict_loading_mode @validation_context @view_flow @view_renderer @virtual_path
        ].freeze

        # The instance variables that the application itself set.
        def self.own_variables(object)
          variables = Reflection.instance_variables_of(object)
          return variables unless Reflection.ancestor_names(object).intersect?(FRAMEWORK_CLASSES)

          variables.reject { |name, _| name.start_with?("@_") || FRAMEWORK_VARIABLES.include?(name) }
        end

        def self.record?(value) = OnRails.loaded(:ActiveRecord, :Base)&.===(value)

        # Another variable may hold one of their values, and change it with no call on the record.
        def self.records_in(binding)
          receiver = binding.receiver
          held = [receiver, *Snapshot.locals_of(binding).values, *Reflection.instance_variables_of(receiver).values]
          held.flat_map { Array === _1 ? Array.instance_method(:first).bind_call(_1, 100) : [_1] }
              .select { record?(_1) }
        end

        # What `inspect_object` adds about a record.
        def record_details(record)
          changes = changes_of(record).transform_values do |pair|
            pair.map { Filter::MASK.equal?(_1) ? _1 : text(_1, 200) }.join(" → ")
          end
          { new_record: record.new_record?, errors: errors_of(record), unsaved_changes: changes }
        end

        private

        def filter = @filter ||= Filter.new

        # In the order of the table, which the record loses as its attributes are read.
        def attributes_of(record)
          # Its `attributes` would count as read.
          values = Reflection.kernel(record, :instance_variable_get, :@attributes).to_hash
          ordered = values.slice(*record.class.attribute_names).merge(values)
          ordered.to_h { |name, value| [name, filter.attribute(name, value, record.class)] }
        end

        def changes_of(record)
          record.changes_to_save.to_h { |name, pair| [name, pair.map { filter.attribute(name, _1, record.class) }] }
        end

        def errors_of(record)
          Reflection.kernel(record, :instance_variable_get, :@errors)&.full_messages || []
        end

        # Returns nil for a value that is none of Rails' business.
        def write_rails_value(value, name)
          return @text << Filter::MASK if filtered_by_name?(value, name)
          return write_record(value) if Descriptions.record?(value)

          case Reflection.inspect_owner(value)&.then { Reflection.name_of(_1) }
          when "ActiveRecord::Core::ClassMethods" then write_text(Reflection.name_of(value))
          when "ActiveRecord::Relation", "ActiveRecord::Associations::CollectionProxy" then write_relation(value)
          when "ActionController::Parameters" then write_parameters(value)
          when "ActiveModel::Errors" then write_wrapped("ActiveModel::Errors ", look { value.full_messages })
          end
        rescue Unavailable => e
          @text << "#<#{Reflection.class_name(value)} (not shown: #{e.message})>"
        end

        # After one look has run out of time, the others would too.
        def look(&block)
          raise @too_slow if @too_slow

          OnRails.look(&block)
        rescue Unavailable => e
          @too_slow = e if e.message == "it took too long"
          raise
        end

        # A string from an expression such as `params[:user][:ssn]` goes by the last word.
        def filtered_by_name?(value, name)
          return false unless String === name || Symbol === name

          name = Text.utf8(name.to_s[-100..] || name.to_s)
          (String === value || (name.match?(/\A@?\w+\z/) && plain_data?(value))) &&
            filter.hides?(name.scan(/\w+/).last, value)
        end

        def plain_data?(value)
          Numeric === value || (Array === value && Array.instance_method(:first).bind_call(value, 20).any?(String))
        end

        def write_record(record)
          attributes, changes, errors = look { [attributes_of(record), changes_of(record), errors_of(record)] }
          with_room(@open.empty? ? RECORD_BYTES : 0) { write_attributes(record, attributes) }
          state = record.destroyed? ? "destroyed" : ("not saved yet" if record.new_record?)
          @text << " (#{state})" if state
          write_changes(changes) unless state || changes.empty?
          return @text if errors.empty?

          @text << " errors: "
          with_room(RECORD_BYTES) { write(errors) }
        end

        # A model's own `inspect` may hide more than the filters do, as Devise's does.
        def write_attributes(record, attributes)
          own, = @custom_inspect.call(record) unless Reflection.inspect_owner(record) == ::ActiveRecord::Core
          return write_text(own) if own

          write_items(record, attributes, attributes.size, "#<#{Reflection.class_name(record)} ", ">") do |name, value|
            write_text("#{name}: ")
            write_attribute(name, value)
          end
        end

        def write_changes(changes)
          with_room(RECORD_BYTES) do
            write_items(changes, changes, changes.size, " unsaved changes: {", "}") do |name, (before, after)|
              write_text("#{name}: ")
              write_attribute(name, before)
              @text << " → "
              write_attribute(name, after)
            end
          end
        end

        def write_attribute(name, value)
          return @text << Filter::MASK if Filter::MASK.equal?(value)

          Describer.note_named_string(name, value) if String === value
          value.acts_like?(:time) ? write_text(value.to_s) : write(value)
        end

        def write_relation(relation)
          association = relation.proxy_association if ::ActiveRecord::Associations::CollectionProxy === relation
          kind = "#{association ? "has_many" : "Relation"} of #{relation.klass.name}"
          return write_wrapped("#{kind}, loaded: ", association&.target || relation.records) if relation.loaded?
          return write_wrapped("#{kind}, in memory: ", association.target) if association&.owner&.new_record?

          @text << "#<#{kind}, not loaded: #{sql_of(association || relation)}>"
        end

        # A relation cannot be changed once it has built its SQL, so a copy builds it.
        def sql_of(source)
          sql = look { (::ActiveRecord::Relation === source ? source : source.scope).clone.to_sql }
          sql.empty? ? "none" : Sql.text(sql, MAX_SQL_BYTES)
        rescue Unavailable => e
          "no SQL, as #{e.message}"
        end

        def write_parameters(parameters)
          label = "ActionController::Parameters#{" (permitted)" if parameters.permitted?} "
          write_wrapped(label, look { filter.parameters(parameters.to_unsafe_h).to_hash })
        end

        def write_wrapped(label, contents)
          @text << "#<#{label}"
          write(contents)
          @text << ">"
        end

        def with_room(bytes)
          limit = @limit
          @limit = [limit, @text.bytesize + bytes].max
          yield
        ensure
          @limit = limit
        end
      end
    end
  end
end
