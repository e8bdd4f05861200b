class Rover
  def initialize
    @heading = 0
    @at = Complex(0, 0)
  end

  def run(steps)
    steps.each do |step|
      step => { action:, amount: }
      if action == :turn
        @heading = (@heading + amount) % 360
      else
        @at += Complex.polar(amount, @heading * Math::PI / 180)
      end
    end
    @at.rect.map(&:round)
  end
end
