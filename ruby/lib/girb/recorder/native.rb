# frozen_string_literal: true

require_relative "pinned"
require_relative "shapes"
require_relative "table"
require_relative "tape"

module Girb
  module Recorder
    # Puts the twins of `crates/tape` in the place of the methods of Tape, Shapes and Table. Without them,
    # recording is the same but slower.
    module Native
      def self.install
        Recorder.quietly { require_relative "extension" } unless ENV["GIRB_NATIVE"] == "0"
      rescue LoadError
        nil
      end
    end
  end
end
