class Label
  STYLE = { width: 12, fill: "." }

  def initialize(text, style = STYLE, **changes)
    @text = text
    @style = style
    changes.each { |name, value| @style[name] = value }
  end

  def to_s = @text.split.map { |word| word.capitalize }.join(" ").ljust(@style[:width], @style[:fill])
end
