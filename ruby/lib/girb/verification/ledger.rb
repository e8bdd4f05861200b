# frozen_string_literal: true

require_relative "../when_defined"

module Girb
  module Verification
    # Loaded into each run of a fix's verification. Seeds what is random, and writes down how each
    # test ended, since an exit status of 0 does not say that the failing one ran.
    module Ledger
      SEED = ENV.fetch("GIRB_SEED", "1")
      # Opened now, before a test can stub `File`.
      FILE = File.open(ENV.fetch("GIRB_LEDGER", File::NULL), "ab").tap { _1.sync = true }

      def self.note(name, passed:, skipped:, assertions: 0)
        outcome = { true => "passed", false => "failed" }.fetch(passed)
        FILE.write("#{skipped ? "skipped" : outcome}\t#{assertions}\t#{name.b.tr("\r\n", " ")}\n")
      end

      # Minitest reseeds Ruby by itself, so it needs the seed as an option.
      module MinitestSeed
        def process_args(arguments = [])
          chosen = ENV.key?("SEED") || arguments.any? { _1.match?(/\A(-s|--seed)/) }
          super(chosen ? arguments : arguments.unshift("--seed", SEED))
        end
      end

      # Parallel workers report here too.
      module MinitestResults
        def record(result)
          Ledger.note("#{result.respond_to?(:klass) ? result.klass : result.class}##{result.name}",
                      passed: result.passed?, skipped: result.skipped?, assertions: result.assertions)
          super
        end
      end

      # Prepended to the reporter, which also hears of examples that never ran.
      module RSpecResults
        def example_finished(example)
          # An example with no words of its own is described by its matcher, and so by its values.
          named = example.metadata[:description_args].empty? ? example.example_group : example
          status = example.execution_result.status
          Ledger.note(named.metadata[:full_description], passed: status == :passed, skipped: status == :pending)
          super
        end
      end

      # test-unit keeps only the totals of a whole run.
      module TestUnitResults
        def add_assertion
          @girb_assertions = @girb_assertions.to_i + 1
          super
        end

        def add_omission(*)
          @girb_skipped = true
          super
        end

        def add_pending(*)
          @girb_skipped = true
          super
        end

        def run_teardown
          super
        ensure
          Ledger.note("#{self.class}##{local_name}",
                      passed: passed?, skipped: @girb_skipped, assertions: @girb_assertions.to_i)
        end
      end

      Random.srand(SEED.to_i)
      WhenDefined.call("Minitest::CompositeReporter") do |reporter|
        reporter.prepend(MinitestResults)
        ::Minitest.singleton_class.prepend(MinitestSeed)
      end
      WhenDefined.call("RSpec::Core::Reporter") { _1.prepend(RSpecResults) }
      WhenDefined.call("Test::Unit::TestCase") { _1.prepend(TestUnitResults) }
    end
  end
end
