require "strscan"

module Lexer
  def self.tokens(text)
    scanner = StringScanner.new(text)
    found = []
    until scanner.eos?
      scanner.skip(/\s+/)
      if (word = scanner.scan(/[a-z]+/))
        found << [:word, word]
      elsif (number = scanner.scan(/\d+/))
        found << [:number, number.to_i]
      end
    end
    found
  end
end
