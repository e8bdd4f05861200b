# frozen_string_literal: true

require_relative "tape"

module Girb
  module Recorder
    # For `--cost`: chooses the chunks that are sent when the program ends. The counts of the arms say how often
    # everything ran, so steps are needed only to show how. Sending one costs more than ten times what logging it does.
    module Samples
      # These count entries. A stretch begins each time that the log has doubled.
      OPENING = 40_000
      SHORTEST = 16_000
      LONGEST = 120_000
      SHARE = 16
      # The first run of a piece of code gets a few chunks, so that no short phase is missed.
      GLIMPSE = 800
      GLIMPSES = 60
      # Chunks with SQL.
      QUERIES = 600

      @end = OPENING
      @next = OPENING * 2
      @glimpses = GLIMPSES
      @queries = QUERIES

      class << self
        def install = @is_on = true
        def on? = @is_on

        def query
          @has_query = true
          Tape.hold if @is_on
        end

        # Marks and holds a chunk, if it is wanted. Only the chunk that was open can have new code or a query.
        def choose(chunk, was_open, has_new_code)
          move_end(chunk[0], has_new_code)
          has_query = was_open && @has_query
          @has_query = false if was_open
          return unless chunk[0] < @end || (has_query && (@queries -= 1) > 0)

          chunk[2] += 1
          chunk[3] = true
          # The chunks that follow stay small, so that a short stretch does too.
          Tape.hold
        end

        private

        def move_end(position, has_new_code)
          if position >= @next
            length = position / SHARE
            length = SHORTEST if length < SHORTEST
            @end = position + (length > LONGEST ? LONGEST : length)
            @next = position * 2
          elsif has_new_code && position >= @end && (@glimpses -= 1) > 0
            @end = position + GLIMPSE
          end
        end
      end
    end
  end
end
