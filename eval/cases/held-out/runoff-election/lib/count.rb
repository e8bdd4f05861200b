class Count
  Round = Struct.new(:number, :totals)

  def initialize(candidates, ballots)
    @standing = candidates
    @ballots = ballots
  end

  def run
    (1..).each_with_object([]) do |number, rounds|
      totals = tally
      rounds << Round.new(number, totals)
      return rounds if totals.values.max * 2 > totals.values.sum

      eliminate(totals)
    end
  end

  private

  def tally
    @ballots.filter_map { |ballot| ballot.find { |id| @standing.key?(id) } }.tally
  end

  def eliminate(totals)
    last = @standing.keys.min_by { |id| totals.fetch(id, 0) }
    @standing.delete(last)
  end
end
