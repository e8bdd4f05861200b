# frozen_string_literal: true

# Loaded before a suite. Prints each test's lines of lib/, and the backtrace of one that failed, for the baselines.

require "coverage"

module History
  # Wraps the method that runs one test, in each framework.
  module LineCoverage
    # A test may change the directory.
    ROOT = "#{Dir.pwd}/".freeze
    OUTPUT = File.open(ENV.fetch("GIRB_EVAL_TESTS"), "ab").tap { _1.sync = true }

    def self.measure(failure_of)
      Coverage.result(stop: false, clear: true)
      yield
    ensure
      files = Coverage.result(stop: false, clear: true).select { |path, _| path.start_with?("#{ROOT}lib/") }
      lines = files.to_h { |path, counts| [relative(path), (1..counts.size).select { counts[_1 - 1]&.positive? }] }
      OUTPUT.write(Marshal.dump([lines, failure_of.call&.map { relative(_1) }]))
    end

    def self.relative(path) = path.delete_prefix(ROOT)

    # Minitest's.
    module Test
      def run = LineCoverage.measure(-> { failure.error.backtrace if failure && !skipped? }) { super }
    end

    # RSpec's.
    module Example
      def run(*) = LineCoverage.measure(-> { exception && exception.backtrace.to_a }) { super }
    end

    # test-unit's.
    module TestCase
      def run(...) = LineCoverage.measure(-> { @girb_backtrace unless passed? }) { super }

      def handle_exception(error)
        @girb_backtrace ||= error.backtrace
        super
      end
    end

    wrappers = { "Minitest::Test" => Test, "RSpec::Core::Example" => Example, "Test::Unit::TestCase" => TestCase }
    name_of = Module.instance_method(:name)
    TracePoint.trace(:end) { |event| wrappers.delete(name_of.bind_call(event.self))&.then { event.self.prepend(_1) } }
    Coverage.start
  end
end
