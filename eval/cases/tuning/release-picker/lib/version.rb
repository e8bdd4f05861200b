class Version
  include Comparable

  attr_reader :parts

  def initialize(text)
    @parts = text.delete_prefix("v").split(".")
  end

  def <=>(other)
    parts <=> other.parts
  end

  def to_s
    parts.join(".")
  end
end
