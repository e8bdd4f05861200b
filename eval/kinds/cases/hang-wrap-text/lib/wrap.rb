module Wrap
  def self.lines(text, width)
    out = []
    rest = text
    while rest.length > width
      cut = break_point(rest, width)
      out << rest[0, cut] if out.size < 100
      rest = rest[cut..].lstrip
    end
    out << rest
  end

  def self.break_point(text, width)
    text.rindex(" ", width) || 0
  end
end
