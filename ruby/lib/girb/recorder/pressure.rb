# frozen_string_literal: true

module Girb
  module Recorder
    # Tells when the objects that the Log keeps alive may hold too much. It cannot tell them from the
    # program's own growth, so a false alarm must cost only time.
    module Pressure
      BYTES = 64 * 1024 * 1024
      OBJECTS = 800_000
      DESCRIPTORS = 64
      # Opening a file costs as much as recording a chunk.
      CHUNKS_PER_DESCRIPTOR_CHECK = 4
      STAT = GC.method(:stat)
      COLLECT = GC.method(:start)
      NULL_DEVICE = File::NULL

      @allocated = @checks = @growth = @increase = @major_runs = @objects = @descriptor = 0

      class << self
        def high?
          allocated = STAT.call(:total_allocated_objects)
          # Closing a chunk allocates too.
          quiet = allocated - @allocated < 4
          @allocated = allocated
          !quiet && (many_bytes? || many_objects? || short_of_descriptors?)
        end

        def collect
          COLLECT.call
          @growth = 0
          @increase = STAT.call(:oldmalloc_increase_bytes)
          @major_runs = STAT.call(:major_gc_count)
          @objects = STAT.call(:heap_live_slots)
          @descriptor = next_descriptor
        end

        private

        def many_bytes?
          increase = STAT.call(:oldmalloc_increase_bytes)
          major_runs = STAT.call(:major_gc_count)
          # A major collection resets Ruby's count.
          @growth = [@growth + increase - (major_runs == @major_runs ? @increase : 0), 0].max
          @increase = increase
          @major_runs = major_runs
          @growth > BYTES
        end

        def many_objects?
          # A large heap is slow to collect, so it is allowed more.
          allowance = @objects.clamp(OBJECTS, 2 * OBJECTS)
          return false if STAT.call(:heap_live_slots) - @objects < allowance

          # The count includes garbage until a collection.
          COLLECT.call
          STAT.call(:heap_live_slots) - @objects > allowance / 2
        end

        # Some programs leave it to the collector to close their files.
        def short_of_descriptors?
          ((@checks += 1) % CHUNKS_PER_DESCRIPTOR_CHECK).zero? && next_descriptor - @descriptor > DESCRIPTORS
        end

        def next_descriptor
          Channel::OPEN.call(NULL_DEVICE, &:fileno)
        rescue SystemCallError
          @descriptor
        end
      end
    end
  end
end
