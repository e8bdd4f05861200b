require_relative "lib/import"
p Import.new.read((1..20_000).map { "#{_1},t#{_1 % 4}" }).by_town
