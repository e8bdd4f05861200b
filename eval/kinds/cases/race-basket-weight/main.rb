require_relative "lib/scale"

grams = Scale.total(%i[tea jam rice])
abort "the basket weighs #{grams} g, not 1590 g" unless grams == 1590
