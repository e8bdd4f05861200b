# frozen_string_literal: true

module Girb
  module Probe
    # Runs the model's code, and comes back whatever that code does.
    module Evaluation
      FILE = "(girb)"
      VALUE_BYTES = 6000
      OLD_VALUE_BYTES = 100
      SAME = BasicObject.instance_method(:equal?)

      # Stands for a `return` or `throw` that would have left the console.
      class Escape < StandardError; end

      # `exit!` skips every `rescue` and `ensure`, so during an evaluation it acts as `exit`.
      module SoftExit
        def exit!(status = false) # rubocop:disable Style/OptionalBooleanParameter
          evaluating = Original.thread.thread_variable_get(:girb_evaluating_in) == Original::Process.pid
          evaluating ? Kernel.exit(status) : super
        end
      end

      # The same, for calls without a receiver.
      module PrivateSoftExit
        private

        define_method(:exit!, SoftExit.instance_method(:exit!))
      end

      @next_line = 1
      # The locals that evaluations have added.
      @own_locals = []

      Probe.handle("evaluate") do |params, scope|
        binding = binding_for(params, scope)
        before = params[:code].include?("=") ? Snapshot.locals_of(binding) : nil
        call(params, scope) do |value, describer|
          { value: describer.describe(value, VALUE_BYTES, params[:code]),
            overwritten: before ? describer.variables(overwritten(before, binding), OLD_VALUE_BYTES) : [] }
        end
      end

      class << self
        # The block turns the value into the result. It runs under the same deadline.
        def call(params, scope)
          binding = binding_for(params, scope)
          describer = Describer.new(inspect_seconds: 1, total_seconds: 2)
          guarded(params[:seconds], params[:permits]) do
            watch = OnRails::EffectWatch.current
            OnRails::Descriptions.records_in(binding).each { watch.touch(_1) } if watch
            yield evaluate(params[:code], binding), describer
          end
        end

        # Runs the block with a deadline and with its output captured. In Rails, `permits` limits what it may do.
        def guarded(seconds, permits = nil, &code)
          return OnRails::WatchedEvaluation.start(seconds, permits) { contained(&code) } if permits

          report(*OutputCapture.call { Deadline.attempt(seconds) { contained(&code) } })
        end

        def report(outcome, output)
          { value: outcome.value, output: output, stopped: outcome.stopped,
            error: outcome.error && Errors.describe(outcome.error) }
        end

        def in_frame(code, binding, line = 1) = binding.eval(ImplicitParameters.substituted(code, binding), FILE, line)

        # The outermost frame kept is the project's own, where there is one.
        def binding_at_raise
          frame = Raises.last_failure&.frames&.values&.first&.last
          frame&.binding || raise(Refusal, "no frame of an exception was kept; leave out at_raise to use this one")
        end

        private

        def binding_for(params, scope) = params[:at_raise] ? binding_at_raise : scope.binding

        # The program's own locals that now hold another object, with what they held.
        def overwritten(before, binding)
          now = Snapshot.locals_of(binding)
          @own_locals |= now.keys - before.keys
          before.except(*@own_locals).reject { |name, value| SAME.bind_call(value, now[name]) }
        end

        # Each evaluation gets lines of its own, so that the source of a method it defines can be found.
        def evaluate(code, binding)
          line = @next_line
          @next_line += code.count("\n") + 1
          History.add(:evaluation, code, FILE, line)
          in_frame(code, binding, line)
        rescue NameError => e
          raise unless e.name == :it && ImplicitParameters.hides_it?(binding)

          raise NameError, ImplicitParameters::UNREADABLE, cause: nil
        end

        def contained
          ended = false
          pid = Original.thread.thread_variable_set(:girb_evaluating_in, Original::Process.pid)
          soften_exit
          yield.tap { ended = true }
        rescue Exception
          ended = true
          raise
        ensure
          Original.thread.thread_variable_set(:girb_evaluating_in, nil)
          # The child of a bare `fork` must not go on as a second console.
          Original::Process.exit!(0) if Original::Process.pid != pid
          stop_escape unless ended
        end

        def soften_exit
          @soften_exit ||= [Kernel, Process].each { _1.singleton_class.prepend(SoftExit) }.then do
            Object.include(PrivateSoftExit)
          end
        end

        def stop_escape
          return if Original.thread.status == "aborting"

          raise Escape, "the code tried to leave the console with exit, return or throw; it was stopped there"
        end
      end
    end
  end
end
