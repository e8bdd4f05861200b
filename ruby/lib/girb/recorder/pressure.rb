# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # Tells when the objects that the log keeps alive may hold too much. It cannot tell them from the
    # program's own growth, so a false alarm must cost only time.
    module Pressure
      using Pinned

      BYTES = 64 * 1024 * 1024
      OBJECTS = 800_000
      DESCRIPTORS = 64
      # Opening a file costs as much as recording a hundred steps.
      CHUNKS_PER_DESCRIPTOR_CHECK = 2
      NULL_DEVICE = File::NULL

      @allocated = @checks = @growth = @increase = @major_runs = @objects = @descriptor = 0

      class << self
        def high?(may_have_opened_files)
          allocated = GC.girb_stat(:total_allocated_objects)
          # Closing a chunk allocates too.
          quiet = allocated - @allocated < 16
          @allocated = allocated
          quiet ? false : many_bytes? || many_objects? || (may_have_opened_files && short_of_descriptors?)
        end

        def collect
          GC.girb_start
          @growth = 0
          @increase = GC.girb_stat(:oldmalloc_increase_bytes)
          @major_runs = GC.girb_stat(:major_gc_count)
          @objects = GC.girb_stat(:heap_live_slots)
          @descriptor = next_descriptor
        end

        private

        def many_bytes?
          increase = GC.girb_stat(:oldmalloc_increase_bytes)
          major_runs = GC.girb_stat(:major_gc_count)
          # A major collection resets Ruby's count.
          @growth += increase - (major_runs == @major_runs ? @increase : 0)
          @growth = 0 if @growth < 0
          @increase = increase
          @major_runs = major_runs
          @growth > BYTES
        end

        def many_objects?
          # A large heap is slow to collect, so it is allowed more.
          allowance = @objects > OBJECTS ? 2 * OBJECTS : OBJECTS
          return false if GC.girb_stat(:heap_live_slots) - @objects < allowance

          # The count includes garbage until a collection.
          GC.girb_start
          GC.girb_stat(:heap_live_slots) - @objects > allowance / 2
        end

        # Some programs leave it to the collector to close their files.
        def short_of_descriptors?
          (@checks += 1) % CHUNKS_PER_DESCRIPTOR_CHECK == 0 && next_descriptor - @descriptor > DESCRIPTORS
        end

        def next_descriptor
          descriptor = IO.girb_sysopen(NULL_DEVICE)
          IO.girb_for_fd(descriptor, "rb").girb_close
          descriptor
        rescue SystemCallError
          @descriptor
        end
      end
    end
  end
end
