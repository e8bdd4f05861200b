# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # An evaluation under a watch. To ask the user it is held just before the effect, and the probe
      # replies to the core; a later request resumes it. So no code runs twice, on any transport.
      class WatchedEvaluation
        ABANDON = { decision: "stop", reason: "The user did not answer." }.freeze
        ELSEWHERE = { decision: "stop", reason: "It is in another thread or fiber, where girb cannot ask." }.freeze

        # Rails may keep its connections by fiber, and must take the run's for the one that started it.
        module SameContext
          def context = WatchedEvaluation.origin_of(super)
        end

        Probe.handle("resume") { |answer| resume(answer) }

        class << self
          attr_writer :held

          def held? = !@held.nil?

          def abandon = resume(ABANDON)

          def start(seconds, permits, &code)
            abandon
            new(seconds, permits, code).advance(nil)
          end

          # Does nothing when no run is held, so the core may always send it.
          def resume(answer)
            run = @held
            @held = nil
            run&.advance(answer)
          end

          def origin_of(context) = context.instance_variable_get(:@girb_origin) || context
        end

        def initialize(seconds, permits, code)
          @deadline = Deadline.new(seconds, 0.5)
          @watch = EffectWatch.new(permits) { |effect| Fiber.current == @fiber ? Fiber.yield(effect) : ELSEWHERE }
          @work = -> { catch(@deadline) { @value = @watch.during { shielded(code) } } }
          @fiber = new_fiber if permits[:otherwise] == "ask"
          @output = +""
        end

        # Runs to the next question, or to the end. The time limit starts again after each answer.
        def advance(answer)
          outcome, output = OutputCapture.call { QueryLog.aside { @deadline.attempt { step(answer) } } }
          @output << output
          return finished(outcome) unless @fiber&.alive?
          return advance(ABANDON) if outcome.stopped

          WatchedEvaluation.held = self
          { held: outcome.value }
        end

        private

        def shielded(code)
          @watch.transactions.shield
          code.call
        end

        def step(answer) = @fiber ? @fiber.resume(answer) : @work.call

        def finished(outcome)
          @locals&.each { |key, value| Original.thread[key] = value }
          outcome.value = @value
          { **Evaluation.report(outcome, @output), effects: @watch.report }
        end

        # The code sees the fiber locals of the stop, and what it sets there stays.
        def new_fiber
          locals = fiber_locals
          fiber = Fiber.new(blocking: true) do
            locals.each { |key, value| Original.thread[key] = value }
            @work.call
          ensure
            @locals = fiber_locals
          end
          share_context(fiber)
          fiber
        end

        def fiber_locals = Original.thread.keys.to_h { [_1, Original.thread[_1]] }

        def share_context(fiber)
          state = ::ActiveSupport::IsolatedExecutionState
          return unless state.isolation_level == :fiber

          state.singleton_class.prepend(SameContext)
          fiber.instance_variable_set(:@girb_origin, Fiber.current)
          fiber.active_support_execution_state = Fiber.current.active_support_execution_state
        end
      end
    end
  end
end
