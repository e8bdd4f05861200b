# frozen_string_literal: true

require_relative "batch"
require_relative "channel"
require_relative "pinned"
require_relative "pressure"
require_relative "samples"
require_relative "segments"
require_relative "window"

module Girb
  module Recorder
    # Moves the log into the Window, and from there to the core, on one thread at a time.
    module Handover
      using Pinned

      LOCK = Mutex.new
      # What is worth describing of a long run's end, when the log holds too much memory.
      RESCUED_ENTRIES = 100_000
      # What a saved run gets of the steps that no failure followed.
      LAST_ENTRIES = 40_000

      @sent = 0

      class << self
        def turn(may_have_opened_files)
          return unless LOCK.girb_try_lock

          begin
            Recorder.sheltered do
              Window.close
              relieve if Pressure.high?(may_have_opened_files)
            end
          ensure
            LOCK.girb_unlock
          end
        end

        def under_way? = LOCK.girb_owned?

        # Sends the steps that the core lacks. `subjects` are described with them.
        def deliver(kind, subjects, fields)
          Recorder.sheltered do
            exclusively do
              Window.close
              send_chunks(kind, subjects, fields)
            end
          end
        end

        def deliver_last
          exclusively do
            Window.close
            Window.keep_last(LAST_ENTRIES)
            Samples.on? ? send_chunks("measured", [true], []) : send_chunks("last", [], [])
          end
        end

        private

        def relieve
          Window.shrink(RESCUED_ENTRIES)
          send_chunks("steps", [], [])
          Pressure.collect
        end

        def send_chunks(kind, subjects, fields)
          Segments.flush
          held, others = Window.take
          # A forked child continues the recording of the process that last sent one.
          header = [kind, @sender, @sent]
          @sender = Channel.process
          @sent += 1
          budget = subjects.size > 0 ? Batch::FAILURE_BUDGET : Batch::ROUTINE_BUDGET
          Channel.ask(*header, *Batch.encode(held, [], budget), *Batch.encode(others, subjects, budget), *fields)
        end

        # Mutex#lock is not allowed in a signal handler, which may also have interrupted the owner.
        def exclusively
          return yield if LOCK.girb_owned?

          Thread.girb_pass until LOCK.girb_try_lock
          begin
            yield
          ensure
            LOCK.girb_unlock
          end
        end
      end
    end
  end
end
