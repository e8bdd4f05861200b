module Program
  Step = Data.define(:action, :amount)

  def self.compile(source)
    source.lines.map { |line| step(tokens(line)) }
  end

  def self.tokens(line)
    line.split.map { |word| Integer(word, exception: false) || word.to_sym }
  end

  def self.step(words)
    case words
    in [:forward | :fd, Integer => distance] then Step.new(:move, distance)
    in [:back, Integer => distance] then Step.new(:move, -distance)
    in [:about, :face] then Step.new(:turn, 180)
    in [:turn, *degrees] then Step.new(:turn, degrees)
    end
  end
end
