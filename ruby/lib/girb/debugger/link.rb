# frozen_string_literal: true

module Girb
  module Debugger
    # Serves a core that has launched this process or attached to it, until one of the two goes.
    class Link
      def initialize(socket, launched:)
        @channel = Probe::Channel.new(socket, socket)
        @launched = launched
        @requests = Thread::Queue.new
      end

      def serve(control)
        control.on_fork = -> { @channel.close }
        # A launched program's output goes to the core by itself.
        driver = Driver.new(control, (OutputTap.new(false) unless @launched))
        @channel.send_message({ method: "hello", params: { pid: Process.pid } })
        Probe::Deadline.start_thread { listen }
        answer_all(driver, control)
        @channel.send_message({ method: "ended", params: driver.course.report }) if control.ended?
      ensure
        driver&.finish
        control.let_go
        @channel.close
      end

      private

      def listen
        while (message = @channel.receive)
          break if message[:method] == "detach"

          accept(message)
        end
        # A launched program ends with girb, even when girb had no chance to end it.
        Process.kill("KILL", 0) if @launched && message.nil? && !@channel.reader.closed?
        @requests.close
        Adapter.wake
      end

      def accept(message)
        if message[:method] == "cancel"
          @cancelled = @latest
        else
          @latest = message[:id]
          @requests << message
        end
        Adapter.wake
      end

      def answer_all(driver, control)
        loop do
          driver.course.waiting.up_to(Float::INFINITY) { !@requests.empty? || @requests.closed? || control.ended? }
          return if @requests.closed? || control.ended?

          request = @requests.pop
          next @channel.send_message(Probe.refuse(request, "cancelled")) if cancelled?(request)

          @channel.send_message(driver.respond(request) { cancelled?(request) })
        end
      end

      # The core makes one call at a time, so a cancel covers all the calls up to it.
      def cancelled?(request) = @requests.closed? || request[:id] <= (@cancelled || 0)
    end
  end
end
