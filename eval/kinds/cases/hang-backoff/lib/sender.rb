class Attempt
  def initialize(limit) = (@limit, @count = limit, 0)
  def failed! = @count += 1
  def spent? = @count >= @limit
end
class Sender
  def policy = Attempt.new(3)
  def deliver
    raise IOError, "down"
  rescue IOError
    policy.failed!
    sleep 0.01
    retry unless policy.spent?
  end
end
