# frozen_string_literal: true

module Girb
  module Probe
    # Collects what a block prints, and gives it an empty standard input.
    # It swaps the descriptors themselves, so that STDOUT, loggers and child processes are covered too.
    class OutputCapture
      # Marks the end in the pipe, which a background process may keep open for ever.
      END_MARK = "\0girb: end of output\0".b

      # Returns the block's value and the output.
      def self.call(&block)
        new.call(&block)
      end

      def initialize
        @kept = KeptOutput.new
        @finished = Thread::Queue.new
      end

      def call(&block)
        reader, writer = Original::IO.pipe.each(&:binmode)
        OwnThread.spawn { drain(reader) }
        value = Original::File.open(Original::File::NULL) { |nothing| redirected(nothing, writer, &block) }
        writer.write(END_MARK)
        @finished.pop(timeout: 2)
        [value, @kept.take]
      ensure
        writer&.close
      end

      private

      def redirected(input, output)
        globals = [$stdin, $stdout, $stderr]
        # Objects of our own, since reopening STDIN would drop what it has buffered.
        streams = [0, 1, 2].map { Original::IO.for_fd(_1, autoclose: false) }
        saved = streams.map(&:dup)
        switch(streams, [input, output, output], [input, STDOUT, STDERR])
        yield
      ensure
        switch(streams, saved, globals) if saved
        saved&.each(&:close)
      end

      def switch(streams, targets, globals)
        Original.flush_output
        streams.zip(targets) { |stream, target| stream.reopen(target) }
        $stdin, $stdout, $stderr = globals
      end

      # Reads on after the mark, so that a background process that still writes is not killed.
      def drain(reader)
        pending = "".b
        loop do
          chunk = reader.readpartial(16_384)
          next if @finished.closed?

          before, mark, = (pending + chunk).partition(END_MARK)
          pending = before.slice!([before.size - END_MARK.size, 0].max..) if mark.empty?
          @kept << before
          @finished.close unless mark.empty?
        end
      rescue IOError
        reader.close
      end
    end
  end
end
