# frozen_string_literal: true

module Girb
  module Probe
    # JSON-RPC over a pair of pipes, one message to a line.
    class Channel
      attr_reader :reader

      def initialize(reader, writer)
        @reader = reader.binmode
        @writer = writer.binmode
        @writer.sync = true
      end

      # Returns nil once the other side has gone.
      def receive
        line = @reader.gets("\n")
        Json.parse(line, symbolize_names: true) if line&.end_with?("\n")
      rescue IOError, SystemCallError
        nil
      end

      # A failure is left for `receive` to report.
      def send_message(message)
        @writer.write(Probe.encode(message) << "\n")
      rescue IOError, SystemCallError
        nil
      end

      def close
        [@reader, @writer].each(&:close)
      end
    end
  end
end
