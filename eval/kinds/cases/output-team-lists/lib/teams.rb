class Teams
  def initialize
    @members = Hash.new([])
  end

  def join(team, name)
    @members[team] <<= name
  end

  def each(&) = @members.each(&)
end
