# frozen_string_literal: true

module Girb
  module Debugger
    # What a core has sent over a socket. It is read without blocking by the thread that will act
    # on it, since handing a request to another thread takes longer than most requests do.
    class Inbox
      # The block is called if the core goes without detaching.
      def initialize(socket, &on_loss)
        @socket = socket
        @on_loss = on_loss
        @unread = "".b
        @chunk = "".b
        @requests = []
        @latest = @cancelled = 0
      end

      def closed? = @closed

      # The next request, if one comes in time.
      def take(seconds)
        read if @requests.empty? && !@closed && @socket.wait_readable(seconds)
        @requests.shift
      end

      # The core makes one call at a time, so a cancel covers all the calls up to it.
      def cancelled?(request) = @closed || request[:id] <= @cancelled

      def read
        return if @closed

        chunk = @socket.read_nonblock(65_536, @chunk, exception: false)
        return if chunk == :wait_readable
        return lose unless chunk

        @unread << chunk
        accept_lines if chunk.include?("\n")
      rescue IOError, SystemCallError
        lose
      end

      private

      def accept_lines
        *lines, @unread = @unread.split("\n", -1)
        lines.each { accept(Probe::Json.parse(_1, symbolize_names: true)) }
      end

      def accept(message)
        case message[:method]
        when "detach" then @closed = true
        when "cancel" then @cancelled = @latest
        else @latest = (@requests << message).last[:id]
        end
      end

      def lose
        @closed = true
        @on_loss.call
      end
    end
  end
end
