class Directory
  def initialize
    @by_id = {}
    @lines = []
  end

  def add(id, name) = @by_id[id] = name
  def note(id) = @lines << "#{id}: #{@by_id.fetch(id)}"
  def to_s = @lines.join("\n")
end

module Collatz
  @lengths = { 1 => 1 }

  def self.length(n) = @lengths[n] ||= 1 + length(n.even? ? n / 2 : 3 * n + 1)
end

directory = Directory.new
2000.times { |id| directory.add(id, "Person #{id}") }
1500.times { |n| directory.note(n * 7 % 2000) }
puts directory.to_s.size
puts (1..1500).map { |n| Collatz.length(n) }.max
