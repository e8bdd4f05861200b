module Scale
  def self.letter(score)
    return "A" if score >= 90
    return "B" if score > 75
    return "C" if score >= 60

    "F"
  end
end
