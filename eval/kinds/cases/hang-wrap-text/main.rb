require_relative "lib/wrap"
puts Wrap.lines("see the page at https://example.com/a/very/long/address for more", 20)
