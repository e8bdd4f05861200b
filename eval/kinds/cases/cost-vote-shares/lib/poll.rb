Ward = Struct.new(:name, :votes)

class Poll
  def initialize(wards) = @wards = wards

  def total
    @wards.sum { |ward| ward.votes }
  end

  def shares
    @wards.map { |ward| ward.votes * 100.0 / total }
  end
end
