# frozen_string_literal: true

module Girb
  module Debugger
    # Serves a core that has launched this process or attached to it, until one of the two goes.
    class CoreLink
      def initialize(socket, launched:)
        @channel = Probe::Channel.new(socket, socket)
        @launched = launched
        @requests = Thread::Queue.new
        @latest = @cancelled = 0
      end

      def serve(control)
        control.on_fork = -> { @channel.close }
        # A launched program's output goes to the core by itself.
        driver = Driver.new(control, (OutputTap.new(false) unless @launched))
        @channel.send_message({ method: "hello", params: { pid: Original::Process.pid } })
        Probe::OwnThread.spawn { listen }
        answer_all(driver, control)
        send_last_report(driver.execution.report) if control.ended?
      ensure
        driver&.finish
        control.let_go
        @channel.close
      end

      private

      def send_last_report(report)
        @channel.send_message({ method: "ended", params: report, **Probe.secrets_met })
      end

      def listen
        while (message = @channel.receive) && message[:method] != "detach"
          message[:method] == "cancel" ? @cancelled = @latest : accept(message)
          Adapter.wake
        end
        # A launched program ends with girb, even when girb had no chance to end it.
        Original::Process.kill("KILL", 0) if @launched && message.nil? && !@channel.reader.closed?
        @requests.close
        Adapter.wake
      end

      def accept(request)
        @latest = request[:id]
        @requests << request
      end

      def answer_all(driver, control)
        event_loop = driver.execution.event_loop
        loop do
          event_loop.up_to(Float::INFINITY) { !@requests.empty? || @requests.closed? || control.ended? }
          return if @requests.closed? || control.ended?

          request = @requests.pop
          next @channel.send_message(Probe.refuse(request, "cancelled")) if cancelled?(request)

          @channel.send_message(driver.respond(request) { cancelled?(request) })
        end
      end

      # The core makes one call at a time, so a cancel covers all the calls up to it.
      def cancelled?(request) = @requests.closed? || request[:id] <= @cancelled
    end
  end
end
