# frozen_string_literal: true

module Girb
  module Probe
    # Carries a provider's metadata through JSON and back unchanged: symbols, binary signatures and all.
    # Marshal would be shorter, but it would run code from a saved conversation.
    module ProviderMetadata
      TAG = :girb_type
      MAX_OBJECTS = 10_000

      # Objects that have no portable form last as long as the process.
      @objects = {}
      @last_key = 0

      class << self
        def dump(value)
          case value
          when nil, true, false then value
          when String then dump_string(value)
          when Symbol then tagged("symbol", dump(value.name))
          when Integer then value.bit_length < 63 ? value : tagged("integer", value.to_s)
          when Float then tagged("float", [value].pack("G").unpack1("H*"))
          when Array then value.map { dump(_1) }
          when Hash then tagged("hash", dump(value.to_a))
          else dump_object(value)
          end
        end

        # An untagged hash, as in the girb gem's files, is returned as it is.
        def load(json)
          return json.map { load(_1) } if Array === json
          return json unless Hash === json && json.key?(TAG)

          load_tagged(json[TAG], load(json[:value]))
        end

        private

        def tagged(type, value) = { TAG => type, value: value }

        def dump_string(string)
          return string if string.encoding == Encoding::UTF_8 && string.valid_encoding?

          tagged("bytes", [[string].pack("m0"), string.encoding.name])
        end

        def dump_object(object)
          key = "#{Original::Process.pid}-#{@last_key += 1}"
          @objects[key] = object
          @objects.shift if @objects.size > MAX_OBJECTS
          tagged("object", key)
        end

        def load_tagged(type, value)
          case type
          when "symbol" then value.to_sym
          when "integer" then Integer(value)
          when "float" then [value].pack("H*").unpack1("G")
          when "bytes" then value[0].unpack1("m0").force_encoding(value[1])
          when "hash" then value.to_h
          else @objects[value]
          end
        end
      end
    end
  end
end
