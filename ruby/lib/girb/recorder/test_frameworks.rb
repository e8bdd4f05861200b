# frozen_string_literal: true

module Girb
  module Recorder
    # Tells the core how each test ended: a failure with the recording, a pass with what it ran.
    module TestFrameworks
      @positions = {}.compare_by_identity

      class << self
        def install
          Watch.method_in("/minitest/test.rb", "run", :call) { |point| started(point.self) }
          Watch.method_in("/minitest/test.rb", "run", :return) { |point| minitest_ended(point.self) }
          Watch.method_in("/rspec/core/example.rb", "run", :call) { |point| started(point.self) }
          Watch.method_in("/rspec/core/example.rb", "finish", :call) { |point| example_ended(point.self) }
          Watch.method_in("/test/unit/testcase.rb", "run", :call) { |point| started(point.self) }
          Watch.method_in("/test/unit/testcase.rb", "run", :return) { |point| ended(point.self, point.self.passed?) }
          Watch.method_in("/test/unit/testcase.rb", "handle_exception", :return) { |point| test_case_raised(point) }
        end

        private

        def started(test)
          Log.turn
          @positions[test] = Log.turns
          Log.mark(Log::TEST_STARTED, nil)
        end

        def minitest_ended(test)
          failure = test.failures.first
          Endings.failed(failure.error, "#{test.class}##{test.name}") if failure && !test.skipped?
          ended(test, failure.nil?)
        end

        def example_ended(example)
          error = example.exception
          error = error.all_exceptions.first while error.respond_to?(:all_exceptions)
          Endings.failed(error, example.full_description) if error
          ended(example, error.nil? && !example.pending? && !example.skipped?)
        end

        def test_case_raised(point)
          test = point.self
          error = point.binding.local_variable_get(point.parameters.dig(0, 1))
          return if %w[Test::Unit::OmittedError Test::Unit::PendedError].include?(error.class.name)

          Endings.failed(error, "#{test.class}##{test.method_name}")
        end

        def ended(test, passed)
          position = @positions.delete(test)
          Channel.tell("passed", Log.keys_since(position).pack("q<*")) if passed && position
        end
      end
    end
  end
end
