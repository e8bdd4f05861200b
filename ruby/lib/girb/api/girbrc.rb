# frozen_string_literal: true

require_relative "../paths"

module Girb
  # Finds and loads the user's settings file.
  module Girbrc
    FILE_NAME = ".girbrc"
    WRITABLE_BY_ANYONE = 0o002

    class << self
      def load_once
        attempt unless @tried_with
      end

      # Why the user's settings are not all in effect. Tries again first, if the user may have mended that.
      def problem
        attempt if @problem && @tried_with != circumstances
        @problem
      end

      def find
        paths = [*folders_upwards, *Original::ENV["HOME"]].map { |folder| Original::File.join(folder, FILE_NAME) }
        paths.find { Original::File.file?(_1) }
      end

      private

      def attempt
        @problem = nil
        @tried_with = []
        # An id that the program has set is meant for this run, so it outranks the file's.
        session = Girb.debug_session
        require_provider_library
        path = find
        load_file(path) if path
        Girb.debug_session = session if session
        @tried_with = circumstances if @problem
      end

      def circumstances
        path = find
        [path, path && Original::File.stat(path).then { [_1.ctime, _1.size, _1.ino] }, Original::ENV.to_h]
      end

      def folders_upwards
        folders = [Paths.rails_root || Original::Dir.pwd]
        folders << Original::File.dirname(folders.last) until Original::File.dirname(folders.last) == folders.last
        folders
      rescue Errno::ENOENT
        # The current directory has been deleted.
        []
      end

      def require_provider_library
        library = Original::ENV["GIRB_PROVIDER"].to_s
        require library unless library.empty?
      rescue ScriptError, StandardError => e
        complain("GIRB_PROVIDER could not be loaded: #{first_line(e)}")
      end

      def load_file(path)
        reason = reason_to_distrust(Original::File.stat(path))
        return complain("#{path} was not loaded, because #{reason}") if reason

        load path
      rescue SignalException
        @problem = "#{path} was interrupted while it loaded"
        raise
      rescue Exception => e
        line = [*e.backtrace, e.message].join("\n").b[/#{Regexp.escape(path.b)}(:\d+)/n, 1]
        complain("#{path}#{line} failed: #{first_line(e)} (#{e.class})")
      end

      # The file is code, and may come from a parent folder that is not the user's.
      def reason_to_distrust(stat)
        return "another user owns it" unless stat.owned? || stat.uid.zero?

        "anyone can write to it (run chmod o-w on it)" if stat.mode.anybits?(WRITABLE_BY_ANYONE)
      end

      def first_line(error)
        # A missing setter would otherwise print its receiver, and a syntax error the source with its keys.
        return "there is no setting #{error.name.to_s.chomp("=")}" if unknown_setting?(error)

        error.message.scrub.lines.first.to_s.chomp.sub(/\A.*?#{FILE_NAME}:\d+: /o, "")
      end

      def unknown_setting?(error)
        error.is_a?(NoMethodError) && error.message.include?("Girb::Configuration")
      end

      # Not `warn`, which `-W0` silences.
      def complain(message)
        @problem = message
        Original::STDERR.write("girb: #{message}. Until that is mended, girb asks no model and runs no tool.\n")
      end
    end
  end
end
