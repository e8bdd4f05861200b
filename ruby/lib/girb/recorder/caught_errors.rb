# frozen_string_literal: true

require_relative "pinned"
require_relative "watch"

module Girb
  module Recorder
    # An assertion about errors rescues the one that it did not want. RSpec and test-unit fail only after
    # that `rescue` has ended, so Ruby gives their failure no cause.
    module CaughtErrors
      using Pinned

      # By failure.
      @causes = {}.compare_by_identity

      class << self
        def install
          %w[failure_message failure_message_when_negated].each do |name|
            Watch.method_in("/matchers/built_in/raise_error.rb", name, :call) do |point|
              @latest = point.girb_self.girb_instance_variable_get(:@actual_error)
            end
          end
          Watch.method_in("/rspec/support.rb", "notify_failure", :call) { |point| link(Watch.argument(point)) }
          Watch.method_in("/test/unit/assertions.rb", "expected?", :return) do |point|
            @latest = point.girb_return_value ? nil : Watch.argument(point)
          end
          Watch.method_in("/test/unit/assertion-failed-error.rb", "initialize", :call) { |point| link(point.girb_self) }
        end

        def cause_of(error) = error.girb_cause || @causes.girb_fetch(error, nil)

        # A test has ended.
        def forget
          @latest = nil
          @causes.girb_clear
        end

        private

        def link(failure)
          @causes.girb_store(failure, @latest) if @latest
          @latest = nil
        end
      end
    end
  end
end
