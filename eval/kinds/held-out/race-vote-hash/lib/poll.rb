class Poll
  def initialize = @votes = Hash.new(0)

  def cast(choice)
    count = @votes[choice]
    sleep 0.05
    @votes[choice] = count + 1
  end

  def result(choice) = @votes[choice]
end
