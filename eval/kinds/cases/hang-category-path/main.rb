require_relative "lib/catalogue"

catalogue = Catalogue.new
catalogue.add("Home")
catalogue.add("Kitchen", under: "Home")
catalogue.add("Pans", under: "Kitchen")
puts catalogue.path("Pans").join(" > ")
catalogue.move("Home", under: "Pans")
puts catalogue.path("Kitchen").join(" > ")
