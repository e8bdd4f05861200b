require_relative "lib/archive"
p Archive.new.listing
