class Stats
  attr_accessor :hits
  def initialize = @hits = 0
end
def bump(s)
  v = s.hits
  Thread.pass if v % 50 == 0
  s.hits = v + 1
end
s = Stats.new
4.times.map { Thread.new { 20_000.times { bump(s) } } }.each(&:join)
raise "lost #{80_000 - s.hits}" unless s.hits == 80_000
