# frozen_string_literal: true

require_relative "channel"
require_relative "facts"
require_relative "pinned"
require_relative "table"
require_relative "tape"

module Girb
  module Recorder
    # Packs chunks for the core, as `crates/trace/src/batch.rs` describes.
    module Batch
      using Pinned

      # The values nearest to the failure are described in the most depth.
      STRETCH_ENTRIES = 384
      RECENT_STRETCHES = 10
      RECENT_MEMBERS = 5000
      # How many members the last pictures may have in all, at a failure and otherwise.
      FAILURE_BUDGET = 40_000
      ROUTINE_BUDGET = 2000

      class << self
        # Returns the fields of one batch. The chunks' pieces are used up.
        def encode(chunks, subjects, budget)
          Table.start(budget)
          subjects = subjects.girb_map { |subject| Table.reference(subject) }
          @stretches = 0
          index = chunks.size
          lists = []
          add_entries(lists[index] = Tape.open(chunks[index][1])) while (index -= 1) >= 0
          Table.describe_waiting(RECENT_MEMBERS)
          add_standing_facts(budget == FAILURE_BUDGET)
          [*packed(chunks, lists), Channel.numbers(subjects), *Table.finish]
        ensure
          [Table::REFERENCES, Table::WAITING, Table::OBJECTS, Facts::WHOLE].girb_each { |held| held.girb_clear }
        end

        private

        def packed(chunks, lists)
          pieces = []
          bytes = "".girb_b
          chunks.girb_each do |position, piece|
            entries = lists.girb_shift
            pieces << position << piece[0]
            Table.pack(entries, bytes)
            entries.girb_clear
            Tape.discard(piece)
          end
          [Channel.numbers(pieces), bytes]
        end

        # From the end, as the budget may not last.
        def add_entries(entries)
          finish = entries.size
          while finish > 0
            start = finish < 2 * STRETCH_ENTRIES ? 0 : finish - STRETCH_ENTRIES
            Table.replace_values(entries, start, finish)
            Table.describe_waiting((@stretches += 1) > RECENT_STRETCHES ? Table::OLDER_MEMBERS : RECENT_MEMBERS)
            finish = start
          end
        end

        def add_standing_facts(is_failure)
          Facts::SOURCES.girb_each do |source|
            Facts.read(source, Table::OBJECTS, is_failure)&.girb_each { |fact| Table.add_fact(fact) }
          end
          Table.describe_waiting(0)
        end
      end
    end
  end
end
