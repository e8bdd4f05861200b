# frozen_string_literal: true

require_relative "entries"
require_relative "line_coverage"
require_relative "log"
require_relative "pinned"

module Girb
  module Recorder
    # Only the main Ractor can reach the log. From when another starts, rewritten code gets stand-ins
    # that ask which Ractor it is in.
    module Ractors
      using Pinned

      MAIN = Ractor.current

      # Stands in for the entries. A key waits for its value, so that no thread comes between the two.
      module Events
        def self.<<(key) = Ractors.main? ? Pair.make(key) : self
      end

      # A key that waits.
      class Pair
        singleton_class.alias_method(:make, :new)

        def initialize(key) = @key = key
        def <<(value) = ENTRIES << @key << value
      end

      # Goes in front of the methods that rewritten code calls.
      module Guard
        %i[enter leave arm lap resting? wake share release hit fork].each do |name|
          module_eval("def #{name}(...) = Ractors.main? ? super : 0", __FILE__, __LINE__)
        end

        def step(value, frame, *run) = Ractors.main? ? super : value
      end

      class << self
        def install
          @point = TracePoint.new(:call) { stand_in if main? }
          @point.enable(target: Ractor.method(:new))
        end

        def main? = Ractor.girb_current.girb_equal?(MAIN)

        private

        def stand_in
          return if @is_standing_in

          @is_standing_in = true
          Recorder.quietly { Log.girb_const_set(:EVENTS, Events) }
          [Log, LineCoverage].girb_each { |owner| owner.girb_singleton_class.girb_prepend(Guard) }
        end
      end
    end
  end
end
