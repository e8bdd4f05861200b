# frozen_string_literal: true

module Girb
  module Recorder
    # What has been logged since the last chunk was closed, in pairs: a key, and a value. A key is a
    # frame plus a site in the source, or plus one of the marks below. Each record is appended with
    # instructions between which no thread can switch. `crates/trace/src/batch.rs` is the other end.
    ENTRIES = [] # rubocop:disable Style/MutableConstant
    FRAME_STEP = 1 << 26

    # The keys that are no site. The rewriter has one more, for the end of a frame.
    module Mark
      # These two are followed by a pair whose value names the fiber.
      RAISED = 2
      THREAD = 4
      PICTURE = 3
      # Repeats `self`, in case the start of the frame is dropped.
      RECEIVER = 5
    end
  end
end
