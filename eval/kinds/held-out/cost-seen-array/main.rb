require_relative "lib/crawl"
puts Crawl.new.unique((1..5000).map { "/page/#{_1 % 4000}" }).size
