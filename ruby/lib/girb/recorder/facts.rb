# frozen_string_literal: true

require_relative "pinned"
require_relative "watch"

module Girb
  module Recorder
    # What a library did that no step shows, such as an SQL statement. `crates/trace/src/facts` is the other end.
    #
    # The log holds a block for each, which is called only if its chunk is sent. It gives a list whose first
    # member names the kind of fact. What `list`, `table` and `text` make is sent whole.
    module Facts
      using Pinned

      MEMBERS = 25_000
      WHOLE = {}.compare_by_identity
      # Each is given a batch's objects and whether it precedes a failure, and returns facts about them.
      SOURCES = [] # rubocop:disable Style/MutableConstant

      class << self
        def list(*members) = whole(members)

        def table(pairs)
          copy = {}
          pairs.girb_each_pair { |key, value| copy.girb_store(text(key), text(value)) }
          whole(copy)
        end

        def text(value) = value.girb_is_a?(String) ? whole(value.girb_byteslice(0, value.girb_bytesize)) : value

        def field(object, name) = object.girb_instance_variable_get(name)

        # The same, where only an unknown version of the library can lack it.
        def needed(object, name) = field(object, name) || Kernel.raise(NameError.new("missing", name))

        def local(point, name) = point.girb_binding.girb_local_variable_get(name)

        def read(fact, *arguments)
          fact.girb_call(*arguments)
        rescue NameError => e
          Watch.turned_off("/Rails", e.girb_name, "following part of Rails")
        rescue StandardError
          nil
        end

        private

        def whole(object)
          WHOLE.girb_store(object, true)
          object.girb_freeze
        end
      end
    end
  end
end
