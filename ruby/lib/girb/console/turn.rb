# frozen_string_literal: true

module Girb
  module Console
    # One question: sends it, and serves the core's requests until the answer is complete.
    class Turn
      # How long the core gets to wind up after Ctrl+C before the console goes on without it.
      CANCEL_SECONDS = 3

      def initialize(core, question)
        @core = core
        @channel = core.channel
        @alarm, @alarm_writer = Original::IO.pipe
        params = { version: VERSION, question: question, terminal: Terminal.describe }
        @channel.send_message({ id: 1, method: "ask", params: params })
      end

      def interrupted? = @interrupted

      # Whether the host has left a request for the debugger to answer.
      def handed_over? = !@left_request.nil?

      def run(host)
        @host = host
        catching_ctrl_c do
          serve(@left_request.tap { @left_request = nil }) if handed_over?
          serve(next_message) until @answered || handed_over?
        end
      ensure
        close unless handed_over?
      end

      private

      def catching_ctrl_c
        handler = proc { interrupt }
        previous = trap("INT", handler)
        yield
      ensure
        current = trap("INT", previous || "DEFAULT")
        # Under the debugger, the program may have run on and set a handler of its own.
        trap("INT", current) unless current.equal?(handler)
      end

      def close
        release_held_code
        [@alarm, @alarm_writer].each(&:close)
        # Whatever the core still has to say would be taken for part of the next answer.
        @core.close unless @answered
      end

      # After Ctrl+C or the loss of the core, code may still be waiting for approval, in a transaction.
      def release_held_code
        return unless Probe::OnRails::WatchedEvaluation.held?

        @host.respond({ method: "resume", params: Probe::OnRails::WatchedEvaluation::ABANDON })
      end

      # Runs in a signal handler, which may have cut into a write, so the core is told later.
      def interrupt
        @alarm_writer.write_nonblock(".", exception: false) unless @interrupted
        @interrupted = true
        Probe::Deadline.interrupt_all
      end

      def next_message
        loop do
          report_interrupt
          watched = @cancelled ? [@channel.reader] : [@channel.reader, @alarm]
          ready, = @host.select(watched, (CANCEL_SECONDS if @cancelled))
          raise Error, "its core did not stop, and starts again at the next question" unless ready
          next unless ready.include?(@channel.reader)

          return @channel.receive || lose_core
        end
      end

      def lose_core
        Terminal.print("\n")
        raise Error, "its core ended unexpectedly, and starts again at the next question"
      end

      def report_interrupt
        return if !@interrupted || @cancelled

        @cancelled = true
        @channel.send_message({ method: "cancel" })
      end

      def serve(message)
        case message[:method]
        when nil then finish(message)
        when "print" then Terminal.print(message[:params][:text], message[:params][:stream])
        when "discard_input" then Terminal.discard_input
        else response_to(message)&.then { reply(_1) }
        end
      end

      def finish(response)
        @answered = true
        Terminal.complain(response[:error][:message]) if response[:error]
      end

      def response_to(request)
        return Probe.refuse(request, "the user interrupted") if @interrupted
        return { id: request[:id], result: Terminal.read_line(@alarm) } if request[:method] == "read_line"

        response = @host.respond(request) { @interrupted }
        @left_request = request unless response
        response
      end

      # The core must hear of an interrupt first, or it would start on the next call.
      def reply(response)
        report_interrupt
        @channel.send_message(response)
      end
    end
  end
end
