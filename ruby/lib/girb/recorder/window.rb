# frozen_string_literal: true

require_relative "pinned"
require_relative "samples"
require_relative "tape"

module Girb
  module Recorder
    # The chunks of the log that are still worth sending. Nothing is encoded until something fails.
    #
    # Kept are the start and the end of the running test, a little of the tests before it, and the chunks
    # that are held: the start of the program, the latest write of each place that sets shared state, and
    # the first run of each piece of code. A chunk is `[position, piece, holds, is_sample_of_cost]`.
    module Window
      using Pinned

      # These count entries, of which a step has two.
      HEAD = 200_000
      TAIL = 600_000
      RECENT = 40_000
      SAMPLE_CHUNKS = 400
      OLDER_CHUNKS = 2600
      # Where the program makes more objects than this for each entry, few steps keep much alive, and every
      # collection would go through it. Such chunks are lightened once their tests have ended.
      OBJECTS_PER_ENTRY = 2
      # A server looks this often for chunks whose holds have moved on.
      PRUNED_CHUNKS = 16

      HOLDERS = [] # rubocop:disable Style/MutableConstant
      # Each is given every chunk as it closes.
      WATCHERS = [] # rubocop:disable Style/MutableConstant
      WAITING = [] # rubocop:disable Style/MutableConstant

      @recent = []
      @older = []
      @writers = []
      @heavy = []
      @closed = @start = @floor = @tests = @made = 0
      @opening = HEAD
      @samples = SAMPLE_CHUNKS

      class << self
        def position = @closed + Tape.size

        # While tests overlap, they count as one.
        def tests_running(count)
          @start = position if count == 0 || @tests == 0
          @tests = count
        end

        # A server's requests count as one test from `start`, and what came before `floor` is not recent.
        def serving(start, floor)
          @tests = 1
          @start = start
          @floor = floor
        end

        def testing? = @tests > 0 && @floor == 0

        # Of the entries that the Tape has.
        def heavy? = made - @made > Tape.size * OBJECTS_PER_ENTRY

        def hold_for(slot)
          return if WAITING[slot]

          WAITING[slot] = true
          @writers << slot
          Tape.hold
        end

        def hold_sample
          @is_sample = true
          Tape.hold if (@tests > 0 && @samples > 0) || Samples.on?
        end

        def close
          is_heavy = heavy?
          @made = made
          pieces = Tape.take
          index = -1
          add(pieces[index], index == pieces.size - 1, is_heavy) while (index += 1) < pieces.size
          lighten while @heavy.size > 0 && @heavy[0][0] + @heavy[0][1][0] <= @start
          retire while expired?(@recent[0])
        end

        # Gives up every chunk: those that are held, and the others.
        def take
          chunks = @older.girb_select { |chunk| lasts?(chunk) }.girb_concat(@recent)
          @older = []
          @recent = []
          @heavy = []
          HOLDERS.girb_clear
          [chunks.girb_select { |chunk| chunk[2] > 0 }, chunks.girb_select { |chunk| chunk[2] <= 0 }]
        end

        # Memory is short, so no more than `entries` of the end are worth describing.
        def shrink(entries)
          retire while @recent.size > 1 && (@recent[1][0] <= @start || @recent[1][0] < @closed - entries)
        end

        def keep_last(entries)
          retire while @recent.size > 1 && @recent[1][0] < @closed - entries
          @older = @older.girb_select { |chunk| chunk[3] }
        end

        private

        def add(piece, was_open, is_heavy)
          chunk = [@closed, piece, 0]
          @closed += piece[0]
          chunk[2] += 1 if @tests == 0 && (@opening -= piece[0]) > 0
          Samples.choose(chunk, was_open, was_open && @is_sample) if Samples.on?
          hold(chunk) if was_open
          @recent << chunk
          @heavy << chunk if is_heavy && testing?
          WATCHERS.girb_each { |watcher| watcher.girb_call(chunk) } if WATCHERS.size > 0
        end

        def made = GC.girb_stat(:total_allocated_objects)

        def lighten
          chunk = @heavy.girb_shift
          Tape.lighten(chunk[1]) if chunk[2] <= 0
        end

        def hold(chunk)
          chunk[2] += 1 if @is_sample && @tests > 0 && (@samples -= 1) > 0
          @is_sample = false
          return if @writers.size == 0

          # The value that is written may have been made in the chunk before.
          pair = [chunk, @recent[-1] || chunk]
          @writers.girb_slice!(0, @writers.size).girb_each { |slot| move_hold(slot, pair) }
        end

        def move_hold(slot, chunks)
          WAITING[slot] = nil
          HOLDERS[slot]&.girb_each { |chunk| chunk[2] -= 1 }
          HOLDERS[slot] = chunks.girb_each { |chunk| chunk[2] += 1 }
        end

        def expired?(chunk)
          finish = chunk[0] + chunk[1][0]
          finish < @floor || finish < @closed - (finish <= @start ? RECENT : TAIL)
        end

        def lasts?(chunk) = chunk[2] > 0 || (chunk[0] + chunk[1][0] > @start && chunk[0] < @start + HEAD)

        def retire
          chunk = @recent.girb_shift
          @heavy.girb_shift if chunk.girb_equal?(@heavy[0])
          return Tape.discard(chunk[1]) unless lasts?(chunk)

          @older << chunk
          @older = @older.girb_select { |older| lasts?(older) } if @floor > 0 && @older.size % PRUNED_CHUNKS == 0
          return if @older.size < OLDER_CHUNKS

          @older = @older.girb_select { |older| lasts?(older) }
          # The start of the program, and what is newest, matter most.
          excess = @older.size - (OLDER_CHUNKS * 3 / 4)
          @older.girb_slice!(OLDER_CHUNKS / 4, excess) if excess > 0
        end
      end
    end
  end
end
