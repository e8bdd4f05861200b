# frozen_string_literal: true

module Girb
  module Recorder
    # The end of the log, in pairs: a key, and a value. A key is a frame plus a site in the source, or plus
    # one of the marks below. Each record is appended with instructions between which no thread can switch.
    # Only the Tape reads it, and may empty it at any time. `crates/trace/src/batch.rs` is the other end.
    ENTRIES = [] # rubocop:disable Style/MutableConstant
    FRAME_STEP = 1 << 26

    # The keys that are no site.
    module Mark
      # The end of a frame.
      LEFT = 1
      # These three are followed by a pair whose value names the fiber.
      RAISED = 2
      THREAD = 4
      FACT = 6
      PICTURE = 3
      # Repeats `self`, in case the start of the frame is dropped.
      RECEIVER = 5
      COUNT = 8
    end
  end
end
