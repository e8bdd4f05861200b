# frozen_string_literal: true

module Girb
  # Binds the key that sends the current line as a question. Reline's private API is used only here.
  module AskKey
    KEYMAPS = %i[emacs vi_insert].freeze
    ESCAPE = 0x1b
    ASKS_ALREADY = /\A\s*qq(\s|\z)/n
    NEEDED = { "Reline::LineEditor" => %i[finish process_insert reset],
               "Reline::Config" => %i[add_default_key_binding_by_keymap] }.freeze

    # The editing command.
    module Editor
      private

      def girb_ask(_key)
        process_insert(force: true)
        # Reline 0.3 keeps the line under the cursor apart from the others.
        separate = instance_variable_defined?(:@line) && @line_index.zero?
        first = separate ? @line : @buffer_of_lines[0]
        first.insert(0, "qq ") unless first.b.match?(ASKS_ALREADY)
        @buffer_of_lines[0] = first
        finish
      end
    end

    # Binds at each prompt, since the setting can change.
    module Prompt
      def reset(...)
        AskKey.bind(@config)
        super
      end
    end

    # Reline 0.3 forgets its bindings after that.
    module Forgetting
      def reset_default_key_bindings
        super
        AskKey.bind(self)
      end
    end

    # Loads the probe once the first prompt is drawn, so that neither the prompt nor the first question waits for it.
    module Idle
      private

      def read_io(...)
        AskKey.load_probe
        super
      end
    end

    class << self
      def install
        return if @installed || !WhenDefined.find("Reline")

        @installed = true
        return unavailable("Reline #{::Reline::VERSION}") unless NEEDED.all? { WhenDefined.has?(_1, *_2) }

        ::Reline::LineEditor.prepend(Editor, Prompt)
        ::Reline::Core.prepend(Idle) if ::Reline::Core.private_method_defined?(:read_io)
        ::Reline::Config.prepend(Forgetting) if ::Reline::Config.method_defined?(:reset_default_key_bindings)
      end

      def unavailable(editor)
        return unless Girb.configuration.ask_key

        Original::STDERR.write("girb: the key that asks does not work with #{editor}. Start a question with qq.\n")
      end

      def load_probe
        @load_probe ||= [Probe, Console, Providers, Tools]
      rescue ThreadError
        # Nothing can be required in a signal handler.
        nil
      end

      def bind(config)
        bytes = chosen
        KEYMAPS.each { config.add_default_key_binding_by_keymap(_1, bytes, :girb_ask) } if bytes
      end

      # The bytes of the key in the settings. A wrong one is reported once.
      def chosen
        key = Girb.configuration.ask_key
        bytes = key && bytes_of(key)
        return bytes if bytes || !key || @refused == key

        @refused = key
        Original::STDERR.write("girb: ask_key #{key.inspect} is not a key. Use a name such as \"C-g\" or \"M-a\".\r\n")
        nil
      end

      private

      def bytes_of(key)
        return key if key.is_a?(Array) && !key.empty? && key.all?(Integer)

        text = key.to_s.sub(/space\z/i, " ")
        case text
        when /\A\\?(?:c|ctrl|control)[-+_][ a-z@\]\\^_]\z/i then [text[-1].ord & 0x1f]
        when /\A\\?(?:m|alt|meta)[-+_].\z/i then [ESCAPE, *text[-1].bytes]
        when /\A[[:cntrl:]]/ then text.bytes
        end
      end
    end
  end
end
