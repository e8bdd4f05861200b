# frozen_string_literal: true

module Girb
  module Probe
    # Describes an exception, whose methods may be the user's own and as broken as anything else.
    module Errors
      MAX_MESSAGE_BYTES = 2000
      MAX_FRAMES = 200
      FRAME = /\A(?<file>.*?):(?<line>\d+)(?::in [`'](?<label>.*)')?\z/m

      class << self
        def describe(error)
          { class: Reflection.class_name(error), message: message_of(error), backtrace: backtrace_of(error) }
        end

        def summary(error)
          "#{Reflection.class_name(error)}: #{message_of(error)}"
        end

        # A fault of girb's must not end the program, as when a test has stubbed a method that girb calls.
        def contained(*let_through)
          yield
        rescue SystemExit, SignalException, *let_through
          raise
        rescue Exception => e
          # The message is left out: RSpec's would hold all of a stubbed ENV.
          Original::STDERR.write("girb: it failed with #{Reflection.class_name(e)} at #{e.backtrace&.first}\n")
          nil
        end

        # The frames above the console's own.
        def backtrace_of(error)
          lines = Exception.instance_method(:backtrace).bind_call(error) || []
          frames = lines.first(MAX_FRAMES).map { frame_of(Text.bounded(_1, 1000)) }
          # A syntax error is raised before any frame of the evaluated code.
          frames = frames.take_while { !(_1[:file].end_with?("/requests/evaluate.rb") && _1[:label]&.include?("eval")) }
          # The hooks in Rails are in the middle of the program's own frames.
          frames.reject! { _1[:file].include?("/girb/rails/") }
          frames.drop_while { Paths.console?(_1[:file]) }.take_while { !Paths.console?(_1[:file]) }
        end

        private

        # Before Ruby 3.3, the message of a NameError inspects its receiver.
        def message_of(error)
          message = OnRails.quietly { Deadline.attempt(0.2, grace: 0.02) { error.message } }.value
          message = Exception.instance_method(:to_s).bind_call(error) unless String === message || NameError === error
          String === message ? Text.bounded(message, MAX_MESSAGE_BYTES) : "(its message could not be read)"
        end

        def frame_of(text)
          parts = FRAME.match(text)
          parts ? { file: parts[:file], line: parts[:line].to_i, label: parts[:label] } : { file: text, line: 0 }
        end
      end
    end
  end
end
