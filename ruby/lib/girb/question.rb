# frozen_string_literal: true

module Girb
  # Tells a question from Ruby at a prompt.
  module Question
    COMMAND = /\A[[:space:]]*qq(?:[[:space:]]+|\z)/
    ASSIGNMENT = %r{\A(?:\*\*|<<|>>|&&|\|\||[-+*/%&|^])?=(?![=~>])|\A,}
    # After a variable, a word can only be Ruby if it is one of these.
    PROSE = %r{\A(?!(?:if|unless|while|until|and|or|in|rescue)\b)[[:word:]]|\A/[a-z]+\b}

    # The question's raw text, or nil when `input` is Ruby.
    def self.parse(input, binding)
      text = COMMAND.match(in_utf8(input))&.post_match&.strip
      return if text.nil? || text.match?(ASSIGNMENT)

      text if !binding&.local_variable_defined?(:qq) || text.match?(PROSE)
    end

    # Under the C locale, the UTF-8 that a terminal sends arrives labelled as ASCII.
    def self.in_utf8(input)
      unlabelled = [Encoding::US_ASCII, Encoding::BINARY].include?(input.encoding)
      input.encode(Encoding::UTF_8, unlabelled ? Encoding::UTF_8 : input.encoding, invalid: :replace, undef: :replace)
           .scrub
    end
  end
end
