require_relative "lib/crawler"
p Crawler.new("a" => %w[b], "b" => %w[c], "c" => %w[a]).crawl("a")
