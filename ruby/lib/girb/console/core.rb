# frozen_string_literal: true

module Girb
  module Console
    # The `girb` binary, running beside this process.
    class Core
      PACKAGED_BINARY = Original::File.expand_path("../../../libexec/girb", __dir__)

      class << self
        def start
          mention_bundled_version
          core_input, writer = Original::IO.pipe
          reader, core_output = Original::IO.pipe
          # The child starts the real core and exits, so `Process.waitall` has nothing to wait for.
          streams = { in: core_input, out: core_output, err: Original::File::NULL }
          owner = Original::Process.pid.to_s
          pid = Original::Process.spawn(binary, "core", owner, **streams, pgroup: true, close_others: true)
          Original::Process::Status.wait(pid)
          new(Probe::Channel.new(reader, writer))
        rescue SystemCallError => e
          [reader, writer].compact.each(&:close)
          raise Error, "its core could not be started (#{e.message}). Put girb on PATH, or set GIRB_CORE."
        ensure
          [core_input, core_output].compact.each(&:close)
        end

        private

        # The copy that `girb exec` brings comes before the bundle's on the load path.
        def mention_bundled_version
          bundled = ::Gem.loaded_specs["girb-rs"]&.version if defined?(::Gem)
          return if bundled.nil? || bundled == ::Gem::Version.new(VERSION)

          Terminal.complain("this is version #{VERSION}, and the bundle has girb-rs #{bundled}. " \
                            "To use that one, start with bundle exec girb")
        end

        def binary
          Original::ENV["GIRB_CORE"] || (Original::File.executable?(PACKAGED_BINARY) ? PACKAGED_BINARY : "girb")
        end
      end

      attr_reader :channel

      def initialize(channel)
        @channel = channel
        @owner = Original::Process.pid
      end

      # A forked child needs a core of its own.
      def usable?
        open_here? && !died?
      end

      # The core says nothing between questions, so anything to read is the end of the pipe.
      def died?
        open_here? && !channel.reader.wait_readable(0).nil?
      end

      # The core exits when its input closes.
      def close
        channel.close
      end

      private

      def open_here?
        @owner == Original::Process.pid && !channel.reader.closed?
      end
    end
  end
end
