# frozen_string_literal: true

module Girb
  module Probe
    # Marks the probe's threads, so that a debugger can exempt them from being stopped.
    class OwnThread < Thread
      # Unlike `new`, `start` still works while the program ends. The mask undoes one that the
      # debugger's thread would pass on, which holds off being killed.
      def self.spawn(&work)
        thread = Original::THREAD_START.bind_call(self) do
          Original::Thread.handle_interrupt(Integer => :immediate) { work.call }
        end
        thread.tap { _1.name = "girb" }
      end
    end
  end
end
