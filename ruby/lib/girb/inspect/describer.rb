# frozen_string_literal: true

module Girb
  module Probe
    # Describes values as `inspect` would, but stops as soon as it has written enough.
    class Describer
      include OnRails::Descriptions

      MAX_DEPTH = 6
      # A string inside a collection gets at least this much, however little room is left.
      MIN_STRING_BYTES = 80
      MAX_INTEGER_BITS = 2000
      # Their `inspect` is short, and runs no code of the user's.
      PLAIN = [NilClass, TrueClass, FalseClass, Float, Symbol, Module, Time, Proc, Regexp].freeze
      MAX_NAMED_STRINGS = 1000
      MAX_NAMED_STRING_BYTES = 8000

      @named_strings = []

      class << self
        # The strings met since the last call, each with the name it was stored under.
        # The core decides from the names which are secrets, and hides those wherever they reappear.
        def take_named_strings
          @named_strings.slice!(0..)
        end

        def note_named_string(name, string)
          return if @named_strings.size >= MAX_NAMED_STRINGS

          @named_strings << [name.to_s, Text.head(string, MAX_NAMED_STRING_BYTES)]
        end

        # The process may have another environment than the core, as in a container or after dotenv.
        def note_environment
          Original::ENV.to_h.each { |name, value| @named_strings << [name, Text.head(value, MAX_NAMED_STRING_BYTES)] }
        end
      end

      def initialize(inspect_seconds: 0.1, total_seconds: 0.3)
        @custom_inspect = CustomInspect.new(inspect_seconds, total_seconds)
        @on_rails = !OnRails.application.nil?
      end

      # The text passes `limit` bytes only by its escapes, and by what it takes to close what is open.
      def text(value, limit, name = nil)
        @text = +""
        @limit = limit
        @open = []
        write(value, name)
        @text
      rescue StandardError, SystemStackError => e
        "#<#{Reflection.class_name(value)} (describing it raised #{e.class})>"
      end

      def describe(value, limit, name = nil)
        { class: Reflection.class_name(value), text: text(value, limit, name) }
      end

      def variables(values, limit)
        values.map { |name, value| { name: name, **describe(value, limit, name) } }
      end

      private

      def room = @limit - @text.bytesize

      def write(value, name = nil)
        Describer.note_named_string(name, value) if String === value && (String === name || Symbol === name)
        return if @on_rails && write_rails_value(value, name)

        owner = Reflection.inspect_owner(value)
        return write_text(value.inspect) if PLAIN.include?(owner)

        write_by_owner(value, owner && Reflection.name_of(owner))
      end

      def write_by_owner(value, owner)
        case owner
        when "Integer" then write_integer(value)
        when "String" then write_string(value)
        when "Array" then write_list(value, Array, "[", "]")
        when "Set" then write_list(value, ::Set, "#<Set: {", "}>")
        when "Hash" then write_hash(value)
        when "Struct" then write_fields(value, "struct ", Struct.instance_method(:to_h).bind_call(value))
        when "Data" then write_fields(value, "data ", Data.instance_method(:to_h).bind_call(value))
        when "Kernel", nil then write_fields(value, "", Reflection.instance_variables_of(value))
        else write_custom(value)
        end
      end

      def write_text(text)
        @text << Text.bounded(text, [room, MIN_STRING_BYTES].max)
      end

      def write_integer(value)
        @text << (value.bit_length > MAX_INTEGER_BITS ? "#<Integer of #{value.bit_length} bits>" : value.to_s)
      end

      def write_string(value)
        size = String.instance_method(:bytesize).bind_call(value)
        head = Text.head(value, [@open.empty? ? room : room / 2, MIN_STRING_BYTES].max)
        notes = head.bytesize < size ? ["#{size} bytes"] : []
        notes << head.encoding.to_s unless head.ascii_only? || head.encoding == Encoding::UTF_8
        @text << Text.utf8(readable(head).inspect)
        @text << "…" if head.bytesize < size
        @text << " (#{notes.join(", ")})" unless notes.empty?
      end

      def readable(string)
        string.encode(Encoding::UTF_8)
      rescue EncodingError
        string
      end

      def write_list(list, type, opening, closing)
        items = type.instance_method(:each).bind(list).to_enum(:call)
        write_items(list, items, type.instance_method(:size).bind_call(list), opening, closing) { write(_1) }
      end

      def write_hash(hash)
        pairs = Hash.instance_method(:each_pair).bind(hash).to_enum(:call)
        write_items(hash, pairs, Hash.instance_method(:size).bind_call(hash), "{", "}") do |key, value|
          if Symbol === key && key.name.b.match?(/\A[a-z_]\w*[?!]?\z/in)
            write_text("#{key}: ")
          else
            write(key)
            @text << " => "
          end
          write(value, key)
        end
      end

      def write_fields(object, prefix, fields, suffix = "")
        opening = "#<#{prefix}#{Text.utf8(Reflection.class_name(object))}#{" " unless fields.empty?}"
        write_items(object, fields, fields.size, opening, "#{suffix}>") do |name, value|
          write_text("#{name}=")
          write(value, name)
        end
      end

      def write_items(container, items, size, opening, closing)
        @text << opening
        recursive = @open.any? { BasicObject.instance_method(:equal?).bind_call(_1, container) }
        return @text << "..." << closing if recursive

        @open << container
        items.each_with_index do |item, index|
          @text << ", " if index.positive?
          break @text << "… (#{size} in all)" if room <= 0 || @open.size > MAX_DEPTH

          yield item
        end
        @open.pop
        @text << closing
      end

      def write_custom(value)
        fields = Reflection.instance_variables_of(value)
        fields.each { |name, field| Describer.note_named_string(name, field) if String === field }
        text, problem = @custom_inspect.call(value)
        text ? write_text(text) : write_fields(value, "", fields, " (#{problem})")
      end
    end
  end
end
