require "json"

class Translator
  def initialize(text) = @text = text
  def table = JSON.parse(@text)
  def word(source) = table.fetch(source, source)
  def sentence(words) = words.map { |source| word(source) }.join(" ")
end
