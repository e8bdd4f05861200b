# frozen_string_literal: true

module Girb
  # Remembers the record that last failed to save in a Rails console.
  # After `User.first.update(…)` has returned false, no variable holds it.
  module FailedSave
    # `halted_by` is the callback that threw :abort, or nil when a validation failed.
    Failure = Struct.new(:record, :halted_by, :input_number)

    # Rails calls this method for the purpose of being overridden.
    module Halts
      private

      def halted_callback_hook(callback, _chain)
        FailedSave.note(self, callback)
        super
      end
    end

    class << self
      attr_reader :last

      def install
        return if @thread

        require_relative "../console/history"
        @thread = Original.thread
        ::ActiveSupport.on_load(:active_record) do
          include Halts
          after_validation FailedSave
        end
      end

      def after_validation(record)
        note(record, nil) unless record.errors.empty?
      end

      def note(record, halted_by)
        return if Original.thread != @thread || @thread.thread_variable_get(:girb_evaluating_in)

        @last = Failure.new(record, halted_by, History.last_number)
      end
    end
  end
end
