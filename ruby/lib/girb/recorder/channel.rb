# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # Messages to the core, as files in a private folder that are announced on a named pipe.
    # Unlike a socket this loads no library, keeps no descriptor open, and needs no lock.
    module Channel
      using Pinned

      ANNOUNCE = File::WRONLY | File::NONBLOCK
      CREATE = File::WRONLY | File::CREAT
      LISTEN = File::RDWR | File::NONBLOCK

      class << self
        # Returns the core's settings, or nil if it has gone.
        def connect(folder)
          @folder = folder.b
          # After `exec` the pid is the same, and the recording is not.
          @program = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond).to_s
          @count = 0
          ask("started")
        end

        def process = "#{Process.girb_pid.girb_to_s}-#{@program}"

        # A field is a String, an Integer or nil. Returns those of the reply, or nil if the core has gone.
        def ask(*fields)
          name = store(fields)
          bell = "#{@folder}/#{name}.bell"
          reply = "#{@folder}/#{name}.reply"
          await(name, bell)
          bytes = File.girb_binread(reply)
          File.girb_delete(bell, reply)
          decode(bytes)
        rescue SystemCallError, IOError
          nil
        end

        def tell(*fields)
          announce("#{store(fields)}\n")
        rescue SystemCallError, IOError
          nil
        end

        def numbers(list) = list.girb_pack("q<*")

        # Several fields as one.
        def list(fields)
          bytes = "".girb_b
          fields.girb_each do |field|
            text = field.girb_is_a?(Integer) ? field.girb_to_s : field || ""
            [text.girb_bytesize, text].girb_pack("L<a*", buffer: bytes)
          end
          bytes
        end

        private

        def store(fields)
          name = "#{process}-#{(@count += 1).girb_to_s}"
          write("#{@folder}/#{name}", CREATE, list([process].girb_concat(fields)))
          name
        end

        def await(name, path)
          File.girb_mkfifo(path)
          bell = IO.girb_for_fd(IO.girb_sysopen(path, LISTEN), "rb")
          announce("#{name}\n")
          # An empty announcement fails once nothing reads the pipe. No other fiber may run meanwhile.
          announce("\n") until Fiber.girb_blocking { IO.girb_select([bell], nil, nil, 1) }
        ensure
          bell&.girb_close
        end

        def announce(line) = write("#{@folder}/requests", ANNOUNCE, line)

        def write(path, mode, bytes)
          file = IO.girb_for_fd(IO.girb_sysopen(path, mode), "wb")
          Fiber.girb_blocking { file.girb_write(bytes) }
        ensure
          file&.girb_close
        end

        def decode(bytes)
          fields = []
          offset = 0
          while offset < bytes.girb_bytesize
            size = bytes.girb_unpack1("L<", offset:)
            fields << bytes.girb_byteslice(offset + 4, size)
            offset += 4 + size
          end
          fields
        end
      end
    end
  end
end
