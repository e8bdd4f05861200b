# frozen_string_literal: true

module Girb
  # Tells a question from Ruby at a prompt.
  module Question
    COMMAND = /\A[[:space:]]*qq(?:[[:space:]]+|\z)/
    ASSIGNMENT = %r{\A(?:\*\*|<<|>>|&&|\|\||[-+*/%&|^])?=(?![=~>])|\A,}
    # After a variable, a word can only be Ruby if it is one of these.
    PROSE = %r{\A(?!(?:if|unless|while|until|and|or|in|rescue)\b)[[:word:]]|\A/[a-z]+\b}
    # The debugger's commands that take Ruby, a path or a pattern.
    TAKES_CODE = %w[p pp eval call display b break catch watch i info outline o ls trace source bt backtrace].freeze
    QUOTED = %r{"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/(?:\\.|[^/\\])+/|%[wiqQr]?[\[({].*?[\])}]|\#.*}
    # A name as Ruby reads it, with what marks it as a symbol, a key, a method or a variable with a sigil.
    NAME = /([.:@$]?)((?:\w|[^[:ascii:]])+[?!]?)(:(?!:))?/
    # No method is named with punctuation, or with hiragana straight after Latin letters.
    SENTENCE = /[^[:word:]?!]|[a-z]\p{Hiragana}/i

    # The question's raw text, or nil when `input` is Ruby.
    def self.parse(input, binding)
      text = COMMAND.match(in_utf8(input))&.post_match&.strip
      return if text.nil? || text.match?(ASSIGNMENT)

      text if !binding&.local_variable_defined?(:qq) || text.match?(PROSE)
    end

    # The text of non-ASCII prose, which asks without `qq` at the debugger's prompt, or else nil.
    def self.prose(input, binding)
      text = in_utf8(input).strip
      return if text.ascii_only? || TAKES_CODE.include?(text[/\S+/])

      code = text.gsub(QUOTED, '""')
      names = code.scan(NAME).reject { |_, name| name.ascii_only? }
      unknown = names.any? do |mark, name, key|
        mark.empty? && !key ? !exists?(name, code, binding) : name.match?(SENTENCE) && mark == "."
      end
      text if unknown || !ruby?(text)
    end

    def self.exists?(name, code, binding)
      word = Regexp.escape(name)
      return true if code.match?(/#{word}\s*(?:\|\|)?=[^=~]|\bdef #{word}|\|[^|]*#{word}[^|]*\|/)

      !(binding || TOPLEVEL_BINDING).eval("defined?(#{name})", Probe::Evaluation::FILE).nil?
    rescue SyntaxError
      false
    end

    def self.ruby?(text)
      verbose = $VERBOSE
      $VERBOSE = nil
      RubyVM::InstructionSequence.compile(text)
    rescue SyntaxError => e
      # IRB reads on until a statement is complete.
      e.message.match?(/end-of-input|end of file/) && text.match?(/\b(?:def|do|if|class|begin)\b|[(\[{]/)
    ensure
      $VERBOSE = verbose
    end
    private_class_method :exists?, :ruby?

    # Under the C locale, the UTF-8 that a terminal sends arrives labelled as ASCII.
    def self.in_utf8(input)
      unlabelled = [Encoding::US_ASCII, Encoding::BINARY].include?(input.encoding)
      input.encode(Encoding::UTF_8, unlabelled ? Encoding::UTF_8 : input.encoding, invalid: :replace, undef: :replace)
           .scrub
    end
  end
end
