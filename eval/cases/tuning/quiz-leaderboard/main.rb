class Team
  attr_reader :name, :score

  def initialize(name)
    @name = name
    @answers = []
  end

  def answer(correct:, points: 1, joker: false)
    @answers << (joker ? points * 2 : points) if correct
  end

  def close_round
    @score = @answers.reduce(:+)
  end
end

class Quiz
  def initialize(*names)
    @teams = names.to_h { |name| [name, Team.new(name)] }
  end

  def [](name)
    @teams.fetch(name)
  end

  def leaders(count = 2)
    @teams.each_value(&:close_round)
    @teams.values.max_by(count) { |team| team.score }
  end
end

quiz = Quiz.new("Owls", "Foxes", "Herons")
quiz["Owls"].answer(correct: true, points: 3)
quiz["Foxes"].answer(correct: false, joker: true)
quiz["Herons"].answer(correct: true, joker: true)
quiz["Owls"].answer(correct: false)

quiz.leaders.each { |team| puts "#{team.name} #{team.score}" }
