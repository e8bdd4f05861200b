require_relative "lib/catalogue"
p Catalogue.new.count
