# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Prepended to the gem's client of each thread. All but the `girb_` methods run on that thread.
      module ThreadHooks
        # They call the program's own `inspect`, which may never return.
        SHOWING = %i[show_frames show_locals show_ivars show_consts show_globals show_outline].freeze
        STOP_DETAILS = %i[has_return_value return_value has_raised_exception raised_exception].freeze

        # `girb_cause` is the event and the breakpoint of the latest stop.
        attr_reader :girb_cause, :girb_job

        # Not an instance method, since a loaded girb and an injected one each have their own frames to drop.
        def self.without_own(frames)
          return frames unless frames&.first(8)&.any? { Adapter.own_path?(_1.path) }

          kept = frames.reject { Adapter.own_path?(_1.path) }
          return frames if kept.empty?

          STOP_DETAILS.each { kept.first[_1] = frames.first[_1] }
          kept
        end

        def girb_frames = @target_frames || []

        def girb_frame_index = @current_frame_index || 0

        # Whether it is waiting with nothing on its way in either direction.
        def girb_idle? = waiting? && @q_cmd.empty? && girb_unheard.empty?

        def girb_heard(event)
          girb_unheard.delete(event[2])
        end

        def suspend(event, *, bp: nil, **) # rubocop:disable Naming/MethodParameterName
          return if @girb_job

          @girb_cause = [event, bp]
          super
        end

        # A signal handler of girb's runs on the main thread, and must get to its end.
        def on_pause
          paths = caller_locations(2, 6).map(&:path).grep_v(/\A<internal:/)
          super unless Adapter.own_path?(paths.find { !_1.end_with?("/debug/session.rb", "/thread_hooks.rb") })
        end

        def on_load(iseq, *)
          super unless iseq.path == Probe::Evaluation::FILE
        end

        def event!(kind, *)
          @target_frames = ThreadHooks.without_own(@target_frames)
          girb_unheard[kind] = true
          super
        end

        # Version 1.7 would let a fiber scheduler run the thread's other fibers.
        def wait_next_action
          @target_frames = ThreadHooks.without_own(@target_frames)
          Fiber.blocking { super() }
        end

        # girb reports a stop itself, without calling `inspect` on every argument.
        def show_src(...)
          @target_frames = ThreadHooks.without_own(@target_frames)
          super unless Adapter.control&.running?
        end

        def show_frame(index = 0) = Adapter.control ? puts("frame ##{index}") : super

        SHOWING.each do |name|
          define_method(name) do |*arguments, **options|
            control = Adapter.control
            next super(*arguments, **options) unless control
            next if control.running?

            outcome = Job.now { Probe::Deadline.attempt(control.patience) { super(*arguments, **options) } }
            puts "(cut short: #{outcome.stopped || Probe::Errors.summary(outcome.error)})" if outcome.error
          end
        end

        # Evaluates for `display`, and for the `pre:` and `do:` of a breakpoint.
        def frame_eval(...)
          Adapter.control ? Probe::OnRails.read_only { super } : super
        end

        # The one command that carries any object to the thread.
        def process_dap(arguments)
          return super unless Job === arguments.first

          begin
            @girb_job = arguments.first
            # Autoloaders rely on trace events, which are otherwise off inside a breakpoint.
            tp_allow_reentry { @girb_job.run }
          ensure
            @girb_job = nil
            event!(JOB_DONE)
          end
        end

        private

        def girb_unheard = @girb_unheard ||= {}
      end
    end
  end
end
