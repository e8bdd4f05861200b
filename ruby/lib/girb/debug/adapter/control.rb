# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # The session while girb drives it. Made and used on the session thread.
      class Control
        # Ruby ends a process by killing its threads, with an interrupt of this class.
        KILL = Integer

        # Yields a Control, and returns what the session expects of a command. `client` is the stopped thread's.
        def self.hold(client, &work)
          # The session thread outlives the program until the work is done.
          Original::Thread.handle_interrupt(KILL => :never) { new(client).hold(&work) }
        end

        attr_reader :pid, :breakpoints, :notes, :transcript
        # `patience` bounds a command that shows values. The others are callbacks.
        attr_accessor :patience, :on_load, :on_fork

        def initialize(client)
          @session = Adapter.session
          @events = @session.instance_variable_get(:@q_evt)
          @client = client
          @pid = Original::Process.pid
          @breakpoints = Breakpoints.new(@session)
          @transcript = Transcript.new(@session.instance_variable_get(:@ui), self)
          @postponed = []
          @notes = []
          @patience = 5
        end

        def hold
          presets = @session.instance_variable_get(:@preset_command)
          begin
            switch(self, @transcript, nil)
            intercepts = @session.remote? && @session.intercept_trap_sigint?
            @session.intercept_trap_sigint(intercepts) { Probe::Errors.contained { yield self } }
          ensure
            switch(nil, @transcript.original, presets)
            requeue_postponed
          end
          :retry if stop
        end

        def running? = @client.nil?

        # Whether the debugger is still working on a command.
        def busy? = @busy && !ended?

        def ended? = @ended ||= Original::Thread.pending_interrupt?

        def stop = (Stop.new(@client, @breakpoints) unless running? || ended?)

        # The program's threads, numbered as the `thread` command has them.
        def threads = @session.managed_thread_clients.map(&:thread)

        def threads_waiting_to_stop = @postponed.map { _1.first.thread }

        def command(line)
          stayed = @session.process_command(line) == :retry
          return resumed if current_client.nil?

          @client = current_client
          @busy = !stayed && !@client.girb_idle?
        end

        def submit(job) = @client << [:dap, job]

        # Handles the next event, if one comes in time.
        def advance(seconds)
          event = @events.pop(timeout: seconds)
          return abandon_dead_thread unless event
          return @postponed << event if second_stop?(event)

          @session.process_event(event)
          # An event from another thread, such as a `require`, makes that one the gem's current thread.
          @session.instance_variable_set(:@tc, @client) if @client && current_client
          resumed if @client && current_client.nil?
        end

        # Called in place of the prompt.
        def settle
          @client = current_client
          @busy = false
          nil
        end

        def release_other_threads = @session.send(:restart_all_threads)

        def stop_other_threads = @session.send(:stop_all_threads)

        # Leaves nothing behind that would stop the program again.
        def let_go
          @breakpoints.remove_all
          @session.managed_thread_clients.each(&:deactivate)
          loop do
            break if ended? || (running? && @events.empty?)

            running? || busy? ? advance(0.05) : command("continue")
          end
        end

        def leave_child
          return if @pid == Original::Process.pid

          @breakpoints.remove_temporary
          @on_fork&.call
        end

        private

        def current_client = @session.instance_variable_get(:@tc)

        def switch(control, interface, presets)
          Adapter.control = control
          @session.instance_variable_set(:@ui, interface)
          @session.instance_variable_set(:@preset_command, presets)
          @session.instance_variable_set(:@repl_prev_line, nil)
        end

        # One thread is examined at a time. Another that stops meanwhile waits its turn.
        def second_stop?(event)
          client, _, kind = event
          %i[suspend init].include?(kind) && @client && !client.equal?(@client)
        end

        def resumed
          # With `thread`, the one that was resumed may be one that was waiting its turn.
          @postponed.reject! { |event| event.first.equal?(@client) && @client.girb_heard(event) }
          @client = nil
          @busy = false
          requeue_postponed
        end

        def requeue_postponed
          @events << @postponed.shift until @postponed.empty?
        end

        def abandon_dead_thread
          return if running? || ended? || @client.thread.alive?

          @notes << "The stopped thread was killed, so the other threads run on."
          @session.send(:leave_subsession, nil)
          resumed
        end
      end
    end
  end
end
