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
      end

      def call(&block)
        reader, writer = IO.pipe.each(&:binmode)
        drainer = Standby.new { keep_up_to_mark(reader) }
        value = File.open(File::NULL) { |nothing| redirected(nothing, writer, &block) }
        if drainer.withdraw
          writer.close
          keep_written(reader)
        else
          writer.write(END_MARK)
          writer.close
          drainer.join(2)
        end
        [value, @kept.take]
      ensure
        writer&.close
      end

      private

      def redirected(input, output)
        globals = [$stdin, $stdout, $stderr]
        # Objects of our own, since reopening STDIN would drop what it has buffered.
        streams = [0, 1, 2].map { IO.for_fd(_1, autoclose: false) }
        saved = streams.map(&:dup)
        switch(streams, [input, output, output], [input, STDOUT, STDERR])
        yield
      ensure
        switch(streams, saved, globals) if saved
        saved&.each(&:close)
      end

      def switch(streams, targets, globals)
        [STDOUT, STDERR].reject(&:closed?).each(&:flush)
        streams.zip(targets) { |stream, target| stream.reopen(target) }
        $stdin, $stdout, $stderr = globals
      end

      def keep_up_to_mark(reader)
        pending = "".b
        while pending
          before, mark, = (pending + reader.readpartial(16_384)).partition(END_MARK)
          pending = (before.slice!([before.size - END_MARK.size, 0].max..) if mark.empty?)
          @kept << before
        end
        release(reader)
      rescue IOError
        reader.close
      end

      # Mostly there is nothing, which is not worth a large buffer. A pipe holds less than the second read takes.
      def keep_written(reader)
        [1, 1 << 20].each do |size|
          chunk = reader.read_nonblock(size, exception: false)
          return reader.close unless chunk

          @kept << chunk if String === chunk
        end
        release(reader)
      end

      def release(reader)
        reader.read_nonblock(1, exception: false) ? OwnThread.spawn { discard(reader) } : reader.close
      end

      # A background process that still writes would be killed if the pipe were closed.
      def discard(reader)
        loop { reader.readpartial(16_384) }
      rescue IOError
        reader.close
      end
    end
  end
end
