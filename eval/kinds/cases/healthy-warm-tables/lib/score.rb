module Score
  GROUPS = { 1 => "aeiolnrst", 3 => "bcmp", 10 => "qz" }.freeze

  def self.letters
    @letters ||= GROUPS.flat_map { |points, text| text.chars.map { |letter| [letter, points] } }.to_h
  end

  def self.word(text)
    @words ||= {}
    @words[text] ||= text.chars.sum { |letter| letters.fetch(letter) }
  end

  def self.play(text, bonus: 1) = bonus == 1 ? word(text) : word(text) + bonus
end
