module Caption
  QUOTED = /\A(["'])(\w+\s?)+\1\z/

  def self.unquote(text)
    text = text.strip
    QUOTED.match?(text) ? text[1..-2] : text
  end
end
