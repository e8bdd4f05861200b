# frozen_string_literal: true

module Girb
  module Postmortem
    # A pair of named pipes to the core, which one process can take.
    class CorePipes
      # How long a process may take to end once the core has gone.
      GRACE_SECONDS = 2
      # F_SETFL on Linux and macOS. Requiring fcntl would activate a gem.
      SET_FLAGS = 4

      class << self
        # Returns nil if another process has it, or if the core has gone.
        def take(folder, name)
          Original::Dir.mkdir("#{folder}/#{name}.taken")
          new(Original::File.new("#{folder}/#{name}.requests", Original::File::RDONLY | Original::File::NONBLOCK),
              Original::File.new("#{folder}/#{name}.responses", Original::File::WRONLY | Original::File::NONBLOCK))
        rescue SystemCallError
          nil
        end

        def taken?(folder, name) = Original::File.exist?("#{folder}/#{name}.taken")

        # `exit!` would be reported as one more failure.
        def end_process = Original::Process.kill(:KILL, Original::Process.pid)
      end

      def initialize(reader, writer)
        require_relative "../probe"
        # On macOS only a blocking read sees the end of a named pipe.
        reader.fcntl(SET_FLAGS, Original::File::RDONLY)
        @descriptors = [reader.fileno, writer.fileno]
        @channel = Probe::Channel.new(reader, writer)
        @requests = Thread::Queue.new
      end

      attr_reader :descriptors

      def announce(pid) = @channel.send_message({ method: "held", params: { pid: pid } })
      def close = @channel.close

      # Returns when the core lets go, or dies.
      def serve
        # Ctrl+C at the terminal is meant for girb, which says what to stop.
        trap("INT", "IGNORE")
        Probe::OwnThread.spawn { listen }
        scope = Probe::Scope.new(binding: failed_frame)
        while (request = @requests.pop)
          @channel.send_message(Probe.respond(request, scope))
        end
      end

      private

      def failed_frame
        Probe::Evaluation.binding_at_raise
      rescue Probe::Refusal
        TOPLEVEL_BINDING.dup
      end

      def listen
        while (message = @channel.receive) && message[:method] != "release"
          message[:method] == "cancel" ? Probe::Deadline.interrupt_all : @requests << message
        end
        @requests.clear.close
        Probe::Deadline.interrupt_all
        sleep GRACE_SECONDS
        CorePipes.end_process
      end
    end
  end
end
