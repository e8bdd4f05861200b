# frozen_string_literal: true

require_relative "caught_errors"
require_relative "endings"
require_relative "handover"
require_relative "log"
require_relative "pinned"
require_relative "segments"
require_relative "watch"
require_relative "window"

module Girb
  module Recorder
    # Follows Minitest, RSpec and test-unit. It reads their instance variables, since a test class can
    # redefine their methods.
    module TestFrameworks
      using Pinned

      SKIPS = %w[Minitest::Skip Test::Unit::OmittedError Test::Unit::PendedError].freeze
      # One test reports so many of the failures that it gathered.
      GATHERED = 5

      # What Minitest put in the place of an exception that Marshal cannot dump.
      @originals = {}.compare_by_identity
      # By fiber: the test-unit test that is running, and its errors.
      @test_cases = {}.compare_by_identity

      class << self
        def install
          watch_minitest
          watch_rspec
          watch_test_unit
          CaughtErrors.install
        end

        private

        def watch_minitest
          Watch.method_in("/minitest/test.rb", "run", :call) { |point| began(point.girb_self, :@NAME) }
          # `exit` unwinds through it, and leaves the test unfinished.
          Watch.method_in("/minitest/test.rb", "run", :return) do |point|
            minitest_ended(point.girb_self) if point.girb_return_value
          end
          Watch.method_in("/minitest/test.rb", "neuter_exception", :return) do |point|
            @originals.girb_store(point.girb_return_value, Watch.argument(point))
          end
          # A worker of Rails' parallel tests adds this error to each result, after the test has run.
          Watch.method_in("/parallelization/worker.rb", "add_setup_exception", :call) do |point|
            error = field(point.girb_self, :@setup_exception)
            Endings.failed(@setup_error = error) unless error.girb_equal?(@setup_error)
          end
        end

        def watch_rspec
          Watch.method_in("/rspec/core/example.rb", "run", :call) { |point| example_began(point.girb_self) }
          Watch.method_in("/rspec/core/example.rb", "finish", :call) { |point| example_ended(point.girb_self) }
          Watch.method_in("/rspec/core/reporter.rb", "notify_non_example_exception", :call) do |point|
            Endings.failed(Watch.argument(point))
          end
          # `aggregate_failures` gathers failures without raising them.
          Watch.method_in("/rspec/expectations/failure_aggregator.rb", "call", :call) do |point|
            Log.raised(Watch.argument(point))
          end
        end

        def watch_test_unit
          Watch.method_in("/test/unit/testcase.rb", "run", :call) do |point|
            @test_cases.girb_store(Fiber.girb_current, [point.girb_self, []])
            began(point.girb_self, :@method_name)
          end
          Watch.method_in("/test/unit/testcase.rb", "handle_exception", :call) do |point|
            @test_cases.girb_fetch(Fiber.girb_current)[1] << Watch.argument(point)
          end
          Watch.method_in("/test/unit/testcase.rb", "test_finished", :call) do
            test, errors = @test_cases.girb_delete(Fiber.girb_current)
            ended(test, errors || [])
          end
        end

        def field(object, name) = object.girb_instance_variable_get(name)

        def began(test, variable)
          name = field(test, variable)
          name = name.girb_name if name.girb_is_a?(Symbol)
          type = test.girb_class
          # The class of a `describe` block keeps its description there.
          title = type.girb_name || field(type, :@name)
          title = (type = type.girb_superclass).girb_name until title.girb_is_a?(String) && !sub_case?(title)
          began_as(test, "#{title.girb_b}##{name.girb_b}")
        end

        def began_as(test, name)
          Segments.began(test, name)
          # The test before is lightened while its objects can still die young.
          Handover.turn(false) if Window.heavy?
        end

        # test-unit leaves the class of a `sub_test_case` unnamed, or names it in Base64.
        def sub_case?(title) = title.girb_b.girb_byteindex("::TEST_")

        def minitest_ended(test)
          failure = field(test, :@failures)[0]
          error = failure && (field(failure, :@error) || field(failure, :@exception) || failure)
          ended(test, error ? [@originals.girb_delete(error) || error] : [])
        end

        def example_began(example) = began_as(example, field(example, :@metadata).girb_fetch(:full_description))

        def example_ended(example)
          error = field(example, :@exception)
          result = field(example, :@metadata).girb_fetch(:execution_result)
          is_pending = field(result, :@pending_message) && error.girb_equal?(nil)
          return Segments.ended(example, Segments::SKIPPED) if is_pending

          # An error in `before(:context)` fails examples that never began.
          example_began(example) unless Segments.running?(example)
          ended(example, error ? gathered(error) : [])
        end

        def gathered(error)
          errors = field(error, :@all_exceptions)
          errors ? [].girb_concat(*errors.girb_map { |each| gathered(each) }) : [error]
        end

        def ended(test, errors)
          failures = errors.girb_reject { |error| skip?(error) }
          return Segments.ended(test, errors.size > 0 ? Segments::SKIPPED : Segments::PASSED) if failures.size == 0

          Segments.ended(test, Segments::FAILED) do |number|
            failures[0, GATHERED].girb_each { |error| Endings.failed(error, number) }
          end
        ensure
          CaughtErrors.forget
        end

        def skip?(error)
          error.girb_class.girb_ancestors.girb_any? { |type| SKIPS.girb_any? { |name| name.girb_eql?(type.girb_name) } }
        end
      end
    end
  end
end
