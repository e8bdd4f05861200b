# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Prepended to the gem's breakpoints.
      module BreakpointHooks
        def suspend
          super unless ::DEBUGGER__::ThreadClient.current.girb_job
        end

        # The gem prints a condition's error and runs on, past the very hit that was of interest.
        def safe_eval(binding, condition)
          control = Adapter.control
          return super unless control

          begin
            Probe::OnRails.read_only { Probe::Evaluation.in_frame(condition, binding) }
          rescue Exception => e
            # One that is tried on every line cannot make sense in most frames.
            return false if ::DEBUGGER__::CheckBreakpoint === self || !control.running?

            control.notes << "It stopped because the condition `#{condition}` raised #{Probe::Errors.summary(e)}"
          end
        end
      end

      # The session's breakpoints, and which of them end with the turn.
      class Breakpoints
        def initialize(session)
          @table = session.instance_variable_get(:@bps)
          @temporary = []
        end

        def all = @table.values.reject(&:deleted?)

        def descriptions = all.map { describe(_1) }

        def describe(breakpoint)
          number = all.index(breakpoint)
          "#{"##{number} " if number}#{Adapter.plain(breakpoint.to_s).sub(/\A\s*BP - /, "").squeeze(" ")}"
        end

        # Those that the block adds end with the turn, unless they are to be kept.
        def noting_changes(keep)
          before = all
          yield
          @temporary.concat(all - before) unless keep
          # One that was deleted must not take with it a later one at the same place.
          @temporary -= before - all
        end

        # By key, because the gem replaces a breakpoint with a copy when its file is loaded again.
        def remove_temporary
          keys = @temporary.slice!(0..).map(&:key)
          remove { keys.include?(_1.key) }
        end

        def remove_all = remove { true }

        def mute_at(file, line)
          @muted = all.select { _1.key == [file, line] && _1.iseq }.each(&:disable)
        end

        def unmute = @muted.reject(&:deleted?).each(&:enable)

        private

        def remove
          @table.delete_if { |_, breakpoint| yield(breakpoint) && breakpoint.delete }
        end
      end
    end
  end
end
