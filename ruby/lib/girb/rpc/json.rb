# frozen_string_literal: true

module Girb
  module Probe
    # Enough JSON to talk to the core. Requiring the json gem could clash with the version in the user's bundle.
    module Json
      # The core refuses anything nested much deeper.
      MAX_DEPTH = 100
      ESCAPES = (0..0x1f).to_h { [_1.chr, format("\\u%04x", _1)] }
                         .merge("\n" => "\\n", '"' => '\\"', "\\" => "\\\\").freeze
      ESCAPED = /["\\\x00-\x1f]/
      UNESCAPES = { "b" => "\b", "f" => "\f", "n" => "\n", "r" => "\r", "t" => "\t" }.freeze
      LITERALS = { "true" => true, "false" => false, "null" => nil }.freeze
      # Commas and colons are skipped, as the core only sends valid JSON.
      TOKEN = /"(?>[^"\\]+|\\.)*+"|[\[\]{}]|[\w.+-]+/

      class << self
        # A value that JSON has no form for is passed to the block, which returns its text.
        def generate(value, &describe) = write(+"", value, 0, describe)

        def parse(text, symbolize_names: false)
          tokens = String.new(text, encoding: Encoding::UTF_8).scan(TOKEN)
          read(tokens, symbolize_names)
        end

        private

        # All goes into one string, as a long text would otherwise be copied at each level.
        def write(json, value, depth, describe)
          case value
          when String then quote(json, value)
          when Symbol then quote(json, value.name)
          when Integer, true, false then json << value.to_s
          when nil then json << "null"
          when Float then value.finite? ? json << value.to_s : quote(json, value.to_s)
          when Array, Hash then depth < MAX_DEPTH ? collection(json, value, depth + 1, describe) : quote(json, "…")
          else quote(json, describe.call(value))
          end
        end

        def collection(json, value, depth, describe)
          return object(json, value, depth, describe) if Hash === value

          json << "["
          value.each { write(json, _1, depth, describe) << "," }
          json.delete_suffix!(",")
          json << "]"
        end

        def object(json, hash, depth, describe)
          json << "{"
          hash.each do |key, item|
            write(json, String === key || Symbol === key ? key : describe.call(key), depth, describe) << ":"
            write(json, item, depth, describe) << ","
          end
          json.delete_suffix!(",")
          json << "}"
        end

        def quote(json, string)
          text = Text.utf8(string)
          json << '"' << (text.match?(ESCAPED) ? text.gsub(ESCAPED, ESCAPES) : text) << '"'
        end

        def read(tokens, symbolize)
          case (token = tokens.shift)
          when nil then raise ArgumentError, "the JSON text ends too soon"
          when "[" then [].tap { |list| list << read(tokens, symbolize) until closed?(tokens, "]") }
          when "{" then read_object(tokens, symbolize)
          else scalar(token)
          end
        end

        def read_object(tokens, symbolize)
          object = {}
          until closed?(tokens, "}")
            name = read(tokens, symbolize)
            object[symbolize ? name.to_sym : name] = read(tokens, symbolize)
          end
          object
        end

        def closed?(tokens, bracket)
          tokens.first == bracket && tokens.shift
        end

        def scalar(token)
          return unquote(token) if token.start_with?('"')

          LITERALS.fetch(token) { token.match?(/[.eE]/) ? Float(token) : Integer(token, 10) }
        end

        def unquote(token)
          text = token.byteslice(1, token.bytesize - 2)
          return text unless text.include?("\\")

          text.gsub(/(?:\\u\h{4})+|\\./) do |escape|
            next UNESCAPES.fetch(escape[1], escape[1]) unless escape[1] == "u"

            escape.scan(/\h{4}/).map(&:hex).pack("n*").encode(Encoding::UTF_8, Encoding::UTF_16BE)
          end
        end
      end
    end
  end
end
