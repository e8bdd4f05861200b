require_relative "lib/directory"
require_relative "lib/export"

puts Export.new(Directory.new(%w[Ada Bo Cy Di Ed Flo Gus])).names
