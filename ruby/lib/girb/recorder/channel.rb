# frozen_string_literal: true

module Girb
  module Recorder
    # Messages to the core, as files in a private folder that are announced on a named pipe.
    # Unlike a socket this loads no library, keeps no descriptor open, and needs no lock.
    module Channel
      # Taken now, because tests replace these methods with stubs.
      OPEN, READ, WRITE, DELETE, MAKE_PIPE = %i[open binread binwrite delete mkfifo].map { |name| File.method(name) }
      SELECT = IO.method(:select)
      PID = Process.method(:pid)
      ANNOUNCE = File::WRONLY | File::NONBLOCK
      LISTEN = File::RDWR | File::NONBLOCK

      class << self
        # Returns the core's settings, or nil if it has gone.
        def connect(folder)
          @folder = folder
          # After `exec` the pid is the same, and the recording is not.
          @program = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
          @count = 0
          ask("started")
        end

        def process = "#{PID.call}-#{@program}"

        # Returns the fields of the reply, or nil if the core has gone.
        def ask(*fields)
          name = store(fields)
          path = "#{@folder}/#{name}"
          MAKE_PIPE.call("#{path}.bell")
          OPEN.call("#{path}.bell", LISTEN) do |bell|
            announce("#{name}\n")
            # An empty announcement fails once nothing reads the pipe. No other fiber may run meanwhile.
            announce("\n") until Fiber.blocking { SELECT.call([bell], nil, nil, 1) }
          end
          decode(READ.call("#{path}.reply")).tap { DELETE.call("#{path}.bell", "#{path}.reply") }
        rescue SystemCallError, IOError
          nil
        end

        def tell(*fields)
          announce("#{store(fields)}\n")
        rescue SystemCallError, IOError
          nil
        end

        private

        def store(fields)
          name = "#{process}-#{@count += 1}"
          parts = [process, *fields].map(&:to_s).flat_map { |field| [field.bytesize, field] }
          WRITE.call("#{@folder}/#{name}", parts.pack("L<a*" * (parts.size / 2)))
          name
        end

        def announce(line)
          OPEN.call("#{@folder}/requests", ANNOUNCE, binmode: true) { |pipe| pipe.write(line) }
        end

        def decode(bytes)
          fields = []
          offset = 0
          while offset < bytes.bytesize
            size = bytes.unpack1("L<", offset:)
            fields << bytes.byteslice(offset + 4, size)
            offset += 4 + size
          end
          fields
        end
      end
    end
  end
end
