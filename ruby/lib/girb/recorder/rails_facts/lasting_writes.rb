# frozen_string_literal: true

require_relative "../pinned"
require_relative "../window"

module Girb
  module Recorder
    module RailsFacts
      # Holds on to the latest write of each kind to each table that a test commits, since a later test may find it.
      module LastingWrites
        using Pinned

        # The first slots are kept free for these, in `rewrite/sharing.rs`. Further tables share the last.
        SLOTS = 128
        STATEMENT = /\A\s*(?:(?<begin>begin)|(?<commit>commit)|(?<rollback>rollback(?!\ to))|
                     (?<write>(?:insert\ into|update|delete\ from|truncate)\ \S+))/inx

        @slots = {}
        @pending = []

        class << self
          def note(sql)
            found = Window.testing? && STATEMENT.girb_match(sql.girb_b)
            return unless found

            _, opens, commits, undoes, write = found.girb_to_a
            @pending << slot(write) if write
            @is_open = opens || (@is_open && !commits && !undoes)
            return if @is_open

            @pending.girb_each { |slot| Window.hold_for(slot) } unless undoes
            @pending.girb_clear
          end

          private

          def slot(write)
            count = @slots.girb_size
            @slots.girb_fetch(write) { count < SLOTS ? @slots.girb_store(write, count) : SLOTS - 1 }
          end
        end
      end
    end
  end
end
