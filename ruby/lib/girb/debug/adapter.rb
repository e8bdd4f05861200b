# frozen_string_literal: true

module Girb
  module Debugger
    # The debug gem's private API is used only here and in the files under adapter/.
    #
    # The gem has a session thread, which takes events from the program's threads off one queue. girb
    # takes that thread over, and handles the events itself for as long as it drives.
    module Adapter
      NEEDED = {
        Session: %i[process_command process_event wait_command get_thread_client waiting_thread_clients
                    restart_all_threads stop_all_threads leave_subsession on_load intercept_trap_sigint
                    managed_thread_clients in_subsession?],
        ThreadClient: %i[suspend event! on_pause wait_next_action tp_allow_reentry current_frame show_src
                         special_local_variables skip_internal_path? mark_as_management frame_eval],
        Breakpoint: %i[suspend safe_eval delete deleted? enable disable],
        MethodBreakpoint: %i[try_enable search_method],
        FrameInfo: %i[path realpath eval_binding]
      }.freeze
      # Our own events on the session's queue.
      WAKE = :girb_wake
      JOB_DONE = :girb_job_done
      # The fiber local that holds a thread's client.
      CLIENT_KEY = :DEBUGGER__ThreadClient

      class << self
        # Takes the lines typed at the debugger's own prompt. An injected probe has none.
        attr_accessor :prompt
        attr_writer :control

        # Returns why this version of the gem cannot be driven, or nil once it can.
        def install
          missing = NEEDED.flat_map { |name, methods| missing_from(name, methods) }
          return "this version of the debug gem is not supported (it lacks #{missing.join(", ")})" if missing.any?

          ::DEBUGGER__::Session.prepend(SessionHooks)
          ::DEBUGGER__::ThreadClient.prepend(ThreadHooks, OwnPaths)
          ::DEBUGGER__::Breakpoint.prepend(BreakpointHooks, OwnPaths)
          ::DEBUGGER__::FrameInfo.prepend(AlwaysAPath)
          ::DEBUGGER__::MethodBreakpoint.prepend(Reloading)
          ::Binding.prepend(ConsoleAsStop)
          shield_from_stubs
          nil
        end

        def session = ::DEBUGGER__::SESSION

        # IRB may replace the interface at any stop.
        def read_terminal = session.instance_variable_get(:@ui).singleton_class.prepend(FromTerminal)

        def stopped? = defined?(::DEBUGGER__::SESSION) && session.in_subsession?

        # Set while girb drives this process. A forked child is not driven.
        def control
          @control if @control&.pid == Original::Process.pid
        end

        # Has the session thread call the block with a Control: at the next stop, or at once after `wake`.
        def take_over(&work)
          @takeover = work
        end

        def claim_takeover
          @takeover.tap { @takeover = nil }
        end

        def wake
          session.instance_variable_get(:@q_evt) << [nil, [], WAKE]
        rescue ClosedQueueError
          nil
        end

        # Stops the calling thread as a breakpoint would.
        def stop_here(reason)
          ::DEBUGGER__::ThreadClient.current.suspend(reason)
        end

        def stoppable?(path)
          client = ::DEBUGGER__::ThreadClient.current
          client.running? && !client.skip_path?(path)
        end

        def own_path?(path) = Paths.console?(path.to_s.delete_prefix("!eval:"))

        def program_path?(path) = !own_path?(path) && !path.match?(%r{/debug/\w+\.rb\z|\A<internal:})

        def plain(text) = Probe::Text.utf8(text).gsub(/\e\[[\d;]*m/, "")

        def compiled_code_of(file)
          [].tap { |found| ::ObjectSpace.each_iseq { found << _1 if _1.absolute_path == file } }
        end

        private

        # The gem's code finds these before Ruby's own constants.
        def shield_from_stubs
          missing = %i[Dir File Process Thread].reject { ::DEBUGGER__.const_defined?(_1, false) }
          missing.each { ::DEBUGGER__.const_set(_1, Original.const_get(_1)) }
        end

        def missing_from(name, methods)
          return [name] unless ::DEBUGGER__.const_defined?(name, false)

          owner = ::DEBUGGER__.const_get(name)
          methods.reject { owner.method_defined?(_1) || owner.private_method_defined?(_1) }.map { "#{name}##{_1}" }
        end
      end

      # Keeps `step` and `catch` out of girb's own code.
      module OwnPaths
        def skip_internal_path?(path) = Adapter.own_path?(path) || super
      end

      # Ruby 4.0 gives a C frame no path, and IRB 1.16 then crashes the program as it enters the debugger.
      module AlwaysAPath
        def path = super || "<internal:>"
      end

      # For the interface at the program's own prompt, under `girb exec --tty`.
      module FromTerminal
        def readline(...) = TerminalInput.during { super }
      end

      # While girb drives, nobody would be there to type at a console.
      module ConsoleAsStop
        def irb(...) = Adapter.control ? Adapter.stop_here(:statement) : super

        def pry(...) = Adapter.control ? Adapter.stop_here(:statement) : super
      end
    end
  end
end
