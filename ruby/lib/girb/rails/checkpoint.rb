# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The records that an evaluation has touched, each as it was just before, so that they can be put back.
      # Rails' own rollback keeps what was assigned, which the program's next `save` would then write.
      class Checkpoint
        # A record's state is in these. What its other variables refer to is not its own.
        RECORD_PARTS = %i[
          @attributes @association_cache @aggregation_cache @errors @_start_transaction_state
          @mutations_from_database @mutations_before_last_save @_defer_touch_attrs
        ].freeze
        # These belong to the model, and not to one record.
        SHARED = %i[@type @types @additional_types @default_attributes @reflection @klass @model @table].freeze
        RAILS_PARTS = %w[
          ActiveModel::AttributeSet ActiveModel::Attribute ActiveModel::AttributeMutationTracker ActiveModel::Errors
          ActiveRecord::Associations::Association ActiveRecord::Associations::CollectionProxy
        ].freeze
        # How deep an attribute's value is followed through objects of the application's own.
        VALUE_DEPTH = 4
        FIRST_SWEEP = 10_000

        # The records are held weakly, as an evaluation may go through more of them than fit in memory.
        def initialize
          @records = ObjectSpace::WeakMap.new
          @states = {}
          @sweep_at = FIRST_SWEEP
        end

        # Returns whether the record is new to it.
        def add(record)
          id = record.__id__
          return false if @states.key?(id)

          variables = Reflection.instance_variables_of(record)
          copies = {}.compare_by_identity
          @states[id] = [variables, copies]
          @records[id] = record
          variables.slice(*RECORD_PARTS).each_value { copy(_1, copies, 0) }
          sweep if @states.size >= @sweep_at
          true
        end

        def forget(record) = @states.delete(record.__id__)

        # The latest first, so that an object that two records share ends as it was at the start.
        def restore
          @states.to_a.reverse_each do |id, (variables, copies)|
            next unless (record = @records[id])

            put_variables(record, variables)
            copies.each { |object, (fields, contents)| put_back(object, fields, contents) }
          end
        end

        private

        def sweep
          @states.select! { |id, _| @records.key?(id) }
          @sweep_at = [@states.size * 2, FIRST_SWEEP].max
        end

        def copy(object, copies, depth)
          return if copies.key?(object)

          case object
          when nil, true, false, Numeric, Symbol, Module, ::ActiveRecord::Base then nil
          when String then copies[object] = [nil, object.dup] unless object.frozen?
          when Array, Hash, ::Set then copy_collection(object, copies, depth)
          else copy_object(object, copies, depth)
          end
        end

        def copy_collection(collection, copies, depth)
          copies[collection] = [nil, (contents = Kernel.instance_method(:dup).bind_call(collection))]
          (Hash === contents ? contents.values : contents).each { copy(_1, copies, depth) }
        end

        def copy_object(object, copies, depth)
          return unless depth.positive? || rails_parts.any? { _1 === object }

          copies[object] = [(variables = Reflection.instance_variables_of(object)), nil]
          variables.each do |name, value|
            next copy_collection(value, copies, VALUE_DEPTH) if name == :@casted_values

            copy(value, copies, name == :@value ? VALUE_DEPTH : [depth - 1, 0].max) unless SHARED.include?(name)
          end
        end

        def rails_parts = @rails_parts ||= RAILS_PARTS.map { Object.const_get(_1) }

        def put_back(object, variables, contents)
          return if Reflection.kernel(object, :frozen?)

          variables ? put_variables(object, variables) : put_contents(object, contents)
        end

        # The program may be stopped in the middle of going through a hash, which then cannot be replaced.
        def put_contents(object, contents)
          return object.replace(contents) unless Hash === object

          (object.keys - contents.keys).each { object.delete(_1) }
          contents.each { |key, value| Hash.instance_method(:store).bind_call(object, key, value) }
        end

        def put_variables(object, variables)
          added = Reflection.kernel(object, :instance_variables) - variables.keys
          added.each { Reflection.kernel(object, :remove_instance_variable, _1) }
          variables.each { |name, value| Reflection.kernel(object, :instance_variable_set, name, value) }
        end
      end
    end
  end
end
