# frozen_string_literal: true

module Girb
  module Debugger
    # Serves a core that has launched this process or attached to it, until one of the two goes.
    class CoreLink
      def initialize(socket, launched:)
        @socket = socket
        @channel = Probe::Channel.new(socket, socket)
        @launched = launched
        # A launched program ends with girb, even when girb had no chance to end it.
        @inbox = Inbox.new(socket) { Process.kill("KILL", 0) if launched && !socket.closed? }
      end

      def serve(control)
        control.on_fork = -> { @channel.close }
        # A launched program's output goes to the core by itself.
        driver = Driver.new(control, (OutputTap.new(false) unless @launched))
        @channel.send_message({ method: "hello", params: { pid: Process.pid } })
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

      def answer_all(driver, control)
        until @inbox.closed? || control.ended?
          request = control.running? ? request_while_running(driver, control) : request_at_stop(driver)
          answer(request, driver) if request && !@inbox.closed? && !control.ended?
        end
      end

      def request_at_stop(driver)
        driver.execution.event_loop.catch_up
        @inbox.take(EventLoop::TICK_SECONDS)
      end

      # The program's events must not wait, so a thread turns the socket's readiness into one more.
      def request_while_running(driver, control)
        request = @inbox.take(0)
        return request if request || @inbox.closed?

        listen unless @listening
        driver.execution.event_loop.up_to(Float::INFINITY) { !@listening || !control.running? || control.ended? }
        nil
      end

      def listen
        @listening = true
        Probe::OwnThread.spawn do
          @socket.wait_readable
          @listening = false
          Adapter.wake
        rescue IOError, SystemCallError
          @listening = false
        end
      end

      def answer(request, driver)
        return @channel.send_message(Probe.refuse(request, "cancelled")) if @inbox.cancelled?(request)

        driver.answer(request, -> { @inbox.read.then { @inbox.cancelled?(request) } }) { @channel.send_message(_1) }
      end
    end
  end
end
