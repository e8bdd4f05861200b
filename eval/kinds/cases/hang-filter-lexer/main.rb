require_relative "lib/lexer"

["price 10", "stock 4 colour red", "price > 10"].each { |filter| p Lexer.tokens(filter) }
