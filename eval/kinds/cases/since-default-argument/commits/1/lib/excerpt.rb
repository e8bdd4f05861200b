module Excerpt
  def self.of(text, length: 12, ending: "...")
    return text if text.size <= length

    text[0, length - ending.size] + ending
  end

  def self.title(text) = of(text).capitalize
end
