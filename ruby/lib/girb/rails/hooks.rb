# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Where Rails reports to the current watch. Without one, each hook only passes the call on.
      module Hooks
        # `start` runs before the statement is sent, so raising here stops it.
        module Statements
          def self.start(_name, _id, payload) = EffectWatch.current&.statement(payload)
          def self.finish(_name, _id, _payload) = nil
        end

        # For ActiveRecord's TransactionManager. In a run that is rolled back, the outermost transaction
        # stays open until the end, so no after_commit callback runs.
        module Commits
          def begin_transaction(...)
            EffectWatch.current&.transactions&.note(@connection)
            super
          end

          def commit_transaction(...)
            super unless EffectWatch.current&.to_roll_back&.withhold_commit(@connection)
          end
        end

        # For ActiveRecord's ConnectionPool, which from Rails 7.2 takes a connection back after each use.
        module Releases
          def release_connection(...)
            super unless EffectWatch.current&.to_roll_back&.postpone_release(self)
          end
        end

        # For ActiveRecord::Base. Whatever changes a record calls one of these first.
        module Records
          %i[
            association attributes_before_type_cast delete destroy errors freeze mark_for_destruction reload save save!
            touch update_columns write_attribute _write_attribute
          ].each do |name|
            module_eval <<~RUBY, __FILE__, __LINE__ + 1
              def #{name}(...)
                EffectWatch.current&.touch(self)
                super
              end
            RUBY
          end

          %i[
            attribute_in_database attribute_was read_attribute _read_attribute read_attribute_before_type_cast
          ].each do |name|
            module_eval <<~RUBY, __FILE__, __LINE__ + 1
              def #{name}(attribute)
                return super unless (watch = EffectWatch.current)

                watch.touch(self)
                super.tap { watch.read(self, attribute, _1) }
              end
            RUBY
          end

          def init_with_attributes(...)
            super.tap { EffectWatch.current&.built(self) }
          end

          def attributes
            return super unless (watch = EffectWatch.current)

            watch.touch(self)
            super.each { |name, value| watch.read(self, name, value) }
          end

          def initialize(...)
            super
            EffectWatch.current&.built(self)
          end
        end

        # For ActiveRecord's Association, which a variable may hold apart from its owner.
        module Associations
          def reflection
            EffectWatch.current&.touch(owner)
            super
          end

          def target
            EffectWatch.current&.touch(owner)
            super
          end
        end

        # For ActiveRecord's AbstractAdapter, whose `execute` returns what the driver does.
        module RawResults
          def execute(...)
            EffectWatch.current ? super.tap { Hooks.note_raw_result(_1) } : super
          end
        end

        # For Mail::Message, since `deliver!` passes by Action Mailer.
        module Deliveries
          %i[deliver deliver!].each do |name|
            define_method(name) do
              next super() unless (watch = EffectWatch.current)

              watch.outside_effect(:mail, "mail #{subject.inspect} to #{Array(to).join(", ")}", self) { super() }
            end
          end
        end

        # For ActiveJob::Base.
        module Enqueues
          def enqueue(...)
            return super unless (watch = EffectWatch.current)

            watch.outside_effect(:job, Hooks.describe_jobs([self]), self) { super }
          end
        end

        # For ActiveJob itself.
        module BulkEnqueues
          def perform_all_later(*jobs)
            return super unless (watch = EffectWatch.current)

            watch.outside_effect(:job, Hooks.describe_jobs(jobs.flatten), nil) { super }
          end
        end

        class << self
          # The mark is on the application, since `girb attach` injects a second copy of this module.
          def install
            return if OnRails.application.instance_variable_get(:@girb_hooked)

            ::ActiveSupport::Notifications.subscribe("sql.active_record", Statements)
            OnRails.application.instance_variable_set(:@girb_hooked, true)
            ::ActiveSupport.on_load(:active_record) do
              ::ActiveRecord::ConnectionAdapters::TransactionManager.prepend(Commits)
              ::ActiveRecord::ConnectionAdapters::ConnectionPool.prepend(Releases)
              ::ActiveRecord::ConnectionAdapters::AbstractAdapter.prepend(RawResults)
              ::ActiveRecord::Associations::Association.prepend(Associations)
              prepend Records
            end
            ::ActiveSupport.on_load(:action_mailer) { ::Mail::Message.prepend(Deliveries) }
            OnRails.loaded(:Mail, :Message)&.prepend(Deliveries)
            ::ActiveSupport.on_load(:active_job) do
              prepend Enqueues
              ::ActiveJob.singleton_class.prepend(BulkEnqueues)
            end
          end

          # SQLite gives hashes, and the other drivers an object with `fields`.
          def note_raw_result(result)
            names = Array === result ? result.first.try(:keys) : result.try(:fields)
            FilterReport.store.note_rows(names, result.map { Hash === _1 ? _1.values : _1 }) if names
          end

          def describe_jobs(jobs)
            describer = Describer.new
            calls = jobs.first(3).map { "#{_1.class}(#{describer.text(_1.arguments, 200)[1...-1]})" }
            "enqueue #{calls.join(", ")}#{" and #{jobs.size - 3} more" if jobs.size > 3}"
          end
        end
      end
    end
  end
end
