# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # A stopped thread and its frames.
      class Stop
        # `binding` is nil for a method that is written in C.
        Frame = Struct.new(:file, :line, :label, :binding)

        REASONS = { statement: "debugger statement", postmortem: "uncaught exception", track: "until",
                    rescued: "exception that was rescued before the program exited",
                    trap: "pause", pause: "pause", requested_pause: "pause", nil => "pause" }.freeze

        def initialize(client, breakpoints)
          @client = client
          @breakpoints = breakpoints
          @event, @breakpoint = client.girb_cause
        end

        def thread = @client.thread

        def reason
          return REASONS.fetch(@event, "step") unless @breakpoint

          @breakpoint.oneshot? ? REASONS[:statement] : "breakpoint #{@breakpoints.describe(@breakpoint)}"
        end

        # Ruby runs the hooks on every line before those on one line. After a stop in the first kind,
        # a hook that is added to the current line still fires for it.
        def line_hooks_done?
          @breakpoint ? ::DEBUGGER__::LineBreakpoint === @breakpoint : !%i[line requested_pause].include?(@event)
        end

        def by_track? = @event == :track

        # From Ruby 4.0 a method that is written in C has no place, so it is given its caller's.
        def frames
          place = ["<internal:>", 0]
          @client.girb_frames.map { frame_of(_1) }.reverse_each do |frame|
            frame.file ? place = [frame.file, frame.line] : (frame.file, frame.line = place)
          end
        end

        def frame_index = @client.girb_frame_index

        def frame = selected&.then { frame_of(_1) }

        def exception = @client.girb_frames.first&.raised_exception

        # It keeps the variables that evaluations add, and has the gem's `_return` and `_raised`.
        def binding
          return TOPLEVEL_BINDING.dup unless selected

          selected.eval_binding.tap do |binding|
            ImplicitParameters.keep(binding, from: selected.binding)
            @client.special_local_variables(@client.current_frame) do |name, value|
              binding.local_variable_set(name, value) unless name.start_with?("%")
            end
          end
        end

        private

        # In one of Ruby's own methods, the nearest Ruby frame is of more use.
        def selected
          @client.girb_frames.drop(frame_index).find { _1.binding && !_1.iseq&.path&.start_with?("<internal:") }
        end

        def frame_of(frame)
          location = frame.location
          Frame.new(frame.realpath || location.path, location.lineno, location.label, frame.binding)
        end
      end
    end
  end
end
