# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Where Rails reports to the current watch. Without one, each hook only passes the call on.
      module Hooks
        # `start` runs before the statement is sent, so raising here stops it.
        module Statements
          def self.start(_name, _id, payload) = Watch.current&.statement(payload)
          def self.finish(_name, _id, _payload) = nil
        end

        # For ActiveRecord's TransactionManager. In a run that is rolled back, the outermost transaction
        # stays open until the end, so no after_commit callback runs.
        module Commits
          def begin_transaction(...)
            Watch.current&.transactions&.note(@connection)
            super
          end

          def commit_transaction(...)
            super unless Watch.current&.to_roll_back&.withhold_commit(@connection)
          end
        end

        # For ActiveRecord's ConnectionPool, which from Rails 7.2 takes a connection back after each use.
        module Releases
          def release_connection(...)
            super unless Watch.current&.to_roll_back&.postpone_release(self)
          end
        end

        # For Mail::Message, since `deliver!` passes by Action Mailer.
        module Deliveries
          %i[deliver deliver!].each do |name|
            define_method(name) do
              next super() unless (watch = Watch.current)

              watch.outside_effect(:mail, "mail #{subject.inspect} to #{Array(to).join(", ")}", self) { super() }
            end
          end
        end

        # For ActiveJob::Base.
        module Enqueues
          def enqueue(...)
            return super unless (watch = Watch.current)

            watch.outside_effect(:job, Hooks.describe_jobs([self]), self) { super }
          end
        end

        # For ActiveJob itself.
        module BulkEnqueues
          def perform_all_later(*jobs)
            return super unless (watch = Watch.current)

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
            end
            ::ActiveSupport.on_load(:action_mailer) { ::Mail::Message.prepend(Deliveries) }
            OnRails.loaded(:Mail, :Message)&.prepend(Deliveries)
            ::ActiveSupport.on_load(:active_job) do
              prepend Enqueues
              ::ActiveJob.singleton_class.prepend(BulkEnqueues)
            end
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
