# frozen_string_literal: true

require_relative "pressure"
require_relative "value_table"

module Girb
  module Recorder
    # The latest events. Each is two entries: a key (a frame plus a site in the source), and a value.
    # Rewritten code appends to EVENTS itself, with instructions between which no thread can switch.
    module Log
      EVENTS = [] # rubocop:disable Style/MutableConstant
      FRAME_STEP = 1 << 26
      RAISED = 1
      TEST_STARTED = 2
      # Small, so that few large values pile up between two looks at the memory.
      CHUNK_ENTRIES = 256
      KEPT_ENTRIES = 2_000_000
      # What is worth describing, when a run that already drops events holds too much memory.
      RESCUED_ENTRIES = 200_000
      COVERAGE_CHUNKS = 1000
      CURRENT_THREAD = Thread.method(:current)

      # Stands in for EVENTS once recording has stopped.
      module Discard
        def self.<<(_entry) = self
        def self.size = 0
      end

      class << self
        # How many chunks there have been: a position for `keys_since`.
        attr_reader :turns

        def start
          @frame = @held = @dropped = @turns = @sent = 0
          @chunks = []
          @lock = Mutex.new
          @raises = TracePoint.new(:raise) { |point| mark(RAISED, point.raised_exception) }
          @raises.enable
        end

        # Starts a run of a method, block or file. A block names the frame that it closes over.
        def enter(site, receiver, outer)
          thread = Thread.current
          frame = (@frame += FRAME_STEP)
          EVENTS << (frame + site) << receiver << outer << thread
          turn if EVENTS.size > CHUNK_ENTRIES
          frame
        end

        def mark(site, value)
          thread = CURRENT_THREAD.call
          EVENTS << site << value << 0 << thread
          turn if EVENTS.size > CHUNK_ENTRIES
        end

        def turn
          return unless @lock.try_lock

          begin
            close_chunk
            relieve if Pressure.high?
          ensure
            @lock.unlock
          end
        end

        # Sends the events that the core lacks. `subjects` are described with them.
        def hand_over(kind, subjects = [], fields = [])
          exclusively do
            close_chunk
            send_chunks(kind, subjects, fields)
          end
        end

        # Lets go of every recorded object, so that the program's own `GC.start` can collect it.
        def release = hand_over("events")

        def handed_over? = @sender == Channel.process

        def keys_since(position)
          turn
          keys = []
          @chunks.last([@turns - position, COVERAGE_CHUNKS].min).each do |chunk|
            index = -2
            keys << chunk[index] while (index += 2) < chunk.size
          end
          keys
        end

        # Ractors cannot share the log, so recording ends before the first one starts.
        def stop
          return if Discard.equal?(EVENTS)

          @raises.disable
          hand_over("stopped")
          remove_const(:EVENTS)
          const_set(:EVENTS, Discard)
          singleton_class.prepend(Stopped)
        end

        private

        def close_chunk
          return if Discard.equal?(EVENTS)

          chunk = EVENTS.slice!(0..)
          @chunks << chunk
          @held += chunk.size
          @turns += 1
          drop_down_to(KEPT_ENTRIES)
        end

        def drop_down_to(entries)
          while @held > entries
            size = @chunks.shift.size
            @held -= size
            @dropped += size / 2
          end
        end

        def relieve
          drop_down_to(RESCUED_ENTRIES) if @dropped.positive?
          send_chunks("events", [], [])
          Pressure.collect
        end

        def send_chunks(kind, subjects, fields)
          entries = @chunks.flatten(1)
          # A forked child continues the recording of the process that last sent one.
          header = [@sender, @sent, @dropped]
          @sender = Channel.process
          @sent += 1
          @chunks.each(&:clear).clear
          @held = @dropped = 0
          Channel.ask(kind, *header, *ValueTable.new.encode(entries, subjects), *fields)
        end

        # Mutex#lock is not allowed in a signal handler, which may also have interrupted the owner.
        def exclusively
          return yield if @lock.owned?

          Thread.pass until @lock.try_lock
          begin
            yield
          ensure
            @lock.unlock
          end
        end
      end

      # What rewritten code calls once recording has stopped.
      module Stopped
        def enter(_site, _receiver, _outer) = 0
        def release = nil
      end
    end
  end
end
