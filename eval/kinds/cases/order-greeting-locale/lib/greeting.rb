require "i18n"

I18n.backend.store_translations(:en, hello: "Hello %{name}", bye: "Goodbye")
I18n.backend.store_translations(:de, hello: "Hallo %{name}", bye: "Ade")
I18n.backend.store_translations(:fr, hello: "Salut %{name}", bye: "Adieu")

class Greeting
  def initialize(name) = @name = name
  def opening = I18n.t(:hello, name: @name.capitalize)
  def closing = "#{I18n.t(:bye)}!"
end
