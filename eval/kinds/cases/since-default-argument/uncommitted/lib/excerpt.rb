# Shortens text for lists.
module Excerpt
  def self.of(text, length: 12, ending: " ...")
    return text if text.length <= length

    text[0, length - ending.size] + ending
  end

  # For headings.
  def self.title(text) = of(text).capitalize
end
