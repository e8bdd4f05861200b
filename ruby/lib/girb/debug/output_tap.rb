# frozen_string_literal: true

module Girb
  module Debugger
    # Keeps a copy of what the program prints while it runs. The output still goes where it went.
    class OutputTap
      ERASE_LINE = "\r\e[K"

      # `shares_screen` is true when girb's own progress is drawn on the program's terminal.
      def initialize(shares_screen)
        @kept = Probe::KeptOutput.new
        @lock = Thread::Mutex.new
        @shares_screen = shares_screen
      end

      def start
        flush
        @streams = [1, 2].map { Original::IO.for_fd(_1, autoclose: false) }
        @originals = @streams.map(&:dup).each { _1.binmode.sync = true }
        # Streams that go to one place share a pipe, which keeps their order.
        groups = @streams.zip(@originals).group_by { |stream, _| stream.stat.then { [_1.dev, _1.ino] } }
        @routes = groups.values.to_h { |pairs| [divert(pairs.map(&:first)), pairs.first.last] }
        @last_chunk = nil
        routes = @routes
        Probe::OwnThread.spawn { forward(routes) }
      end

      def stop
        return unless @streams

        flush
        @lock.synchronize { @streams.zip(@originals) { |stream, original| stream.reopen(original) } }
        catch_up
        deliver(Original::STDOUT, "\n") if on_screen?(Original::STDOUT) && @last_chunk&.end_with?("\n") == false
        (@originals - @routes.values).each(&:close)
        @streams = nil
      end

      def take
        flush
        catch_up if @streams
        @lock.synchronize { @kept.take }
      end

      # Where girb's own text goes meanwhile, in place of `stream`.
      def bypass(stream) = @streams ? @originals.fetch(stream.fileno - 1) : stream

      private

      def divert(streams)
        reader, writer = Original::IO.pipe.each(&:binmode)
        streams.each { _1.reopen(writer) }
        writer.close
        reader
      end

      def flush
        Original.flush_output
      rescue IOError, SystemCallError
        nil
      end

      # It goes on after `stop`, for as long as a child of the program still writes.
      def forward(routes)
        until (open = routes.keys.reject(&:closed?)).empty?
          Original::IO.select(open).first.each do |reader|
            # The program's end kills this thread, and must not do so with a chunk in hand.
            Original::Thread.handle_interrupt(Adapter::Control::KILL => :never) do
              @lock.synchronize { [reader, routes[reader]].each(&:close) if pass_on(reader, routes[reader]).nil? }
            end
          end
        end
      end

      # A pipe holds less than one read takes.
      def catch_up
        @lock.synchronize { @routes.each { |reader, original| pass_on(reader, original) unless reader.closed? } }
      end

      # Returns nil at the pipe's end.
      def pass_on(reader, original)
        chunk = reader.read_nonblock(1 << 20, exception: false)
        return chunk unless String === chunk

        deliver(original, @last_chunk.nil? && on_screen?(original) ? ERASE_LINE + chunk : chunk)
        @kept << (@last_chunk = chunk)
      end

      def on_screen?(stream) = @shares_screen && !stream.closed? && stream.tty?

      def deliver(original, bytes)
        original.write(bytes)
      rescue IOError, SystemCallError
        nil
      end
    end
  end
end
