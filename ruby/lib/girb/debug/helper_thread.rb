# frozen_string_literal: true

module Girb
  module Debugger
    # A thread of girb's own, for work that no stopped thread can do. It is the same thread each
    # time, since an evaluation that waits for the user's approval is resumed by a later request.
    class HelperThread
      # Fiber locals that describe the thread itself.
      UNSHARED = [:__recursive_key__, Adapter::CLIENT_KEY].freeze

      # Returns the thread that will call the block.
      def post(&work)
        unless @thread&.alive?
          queue = @queue = Thread::Queue.new
          @thread = Probe::OwnThread.spawn { loop { (queue.pop || break).call } }
        end
        @queue << work
        @thread
      end

      # Calls the block with the current thread's variables, and waits for its value.
      def act_for_current_thread
        original = Original.thread
        result = Thread::Queue.new
        post do
          (original.keys - UNSHARED).each { Original.thread[_1] = original[_1] }
          original.thread_variables.each { Original.thread.thread_variable_set(_1, original.thread_variable_get(_1)) }
          result << yield
        ensure
          result.close
        end
        result.pop
      end

      def dismiss
        @queue&.close
        @thread = nil
      end
    end
  end
end
