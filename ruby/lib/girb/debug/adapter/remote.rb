# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Prepended to the server of `rdbg --open` by the injected probe. After one more DAP request,
      # the connection carries girb's own messages, and DAP's reader waits for it to close.
      module Upgrade
        class << self
          attr_accessor :wanted

          def arrange
            Adapter.install&.then { raise Probe::Refusal, _1 }
            Adapter.session.instance_variable_get(:@ui).singleton_class.prepend(self)
            @wanted = true
          end

          # By default the gem has a forked child share the connection.
          def without_children
            mode = ::DEBUGGER__::CONFIG[:fork_mode]
            ::DEBUGGER__::CONFIG[:fork_mode] = :parent
            yield
          ensure
            ::DEBUGGER__::CONFIG[:fork_mode] = mode
          end
        end

        def recv_request
          return super unless Upgrade.wanted

          Upgrade.wanted = false
          @girb_upgraded = true
          girb_hand_over
          nil
        end

        def send(...) = (super unless @girb_upgraded)

        def dap_setup(...)
          @girb_upgraded = false
          super
        end

        private

        def girb_hand_over
          finished = Thread::Queue.new
          # A copy, since this thread's socket is closed as the program ends, before the last report.
          socket = @sock.dup
          Adapter.take_over do |control|
            Upgrade.without_children { CoreLink.new(socket, launched: false).serve(control) }
          ensure
            finished.close
          end
          @q_msg << SessionHooks::NUDGE
          finished.pop
        end
      end
    end
  end
end
