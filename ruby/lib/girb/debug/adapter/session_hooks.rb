# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Prepended to the gem's session. Its commands return :retry to stay at the prompt.
      module SessionHooks
        # Sent in place of a command, to get the session out of waiting for one.
        NUDGE = "girb:nudge"

        def wait_command
          return super if @preset_command
          return Adapter.control.settle if Adapter.control

          takeover = Adapter.claim_takeover
          return Control.hold(@tc, &takeover) if takeover

          return super if remote? || !Adapter.prompt
          return process_command("open") if Probe::Errors.contained { NoTerminal.wait_for_attach? }

          Probe::Errors.contained { Adapter.prompt.prepare }
          super
        end

        def process_command(line)
          return :retry if line == NUDGE
          return super if Adapter.control

          work = Probe::Errors.contained { Adapter.prompt&.work_for(line, @tc&.current_frame&.eval_binding, remote?) }
          return super unless work

          @repl_prev_line = nil
          Control.hold(@tc, &work)
        end

        def process_event(event)
          client, _, kind = event
          return Adapter.claim_takeover&.then { Control.hold(nil, &_1) } if kind == WAKE

          client&.girb_heard(event)
          super unless kind == JOB_DONE
        end

        def on_load(iseq, *)
          super
          Adapter.control&.on_load&.call(iseq)
        end

        # Version 1.7 reports a loaded file only while this holds.
        def bps_pending_until_load? = Adapter.control&.on_load || super

        # girb's own threads are never stopped, and need no reply from the session in order to start.
        def get_thread_client(thread = Original.thread)
          Probe::OwnThread === thread ? super(@session_server) : super
        end

        private

        # The gem would also resume a thread whose own stop is still to be shown, and so lose that stop.
        def waiting_thread_clients
          super.select(&:girb_idle?)
        end
      end
    end
  end
end
