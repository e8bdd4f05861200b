require_relative "lib/import"
require_relative "lib/label"

puts Label.for(Import.row("Ann,ls1"))
