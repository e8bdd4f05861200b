class Graph
  def initialize = (@edges = {}; @dist = {}; @parent = {}; @queue = [])
  def link(a, b) = (@edges[a] ||= []) << b
  def walk(from)
    @dist[from] = 0
    @queue << from
    until @queue.empty?
      n = @queue.shift
      @edges.fetch(n, []).each do |m|
        next if @dist.key?(m)
        @dist[m] = @dist[n] + 1
        @parent[m] = n
        @queue << m
      end
    end
  end
  def path(to) = to ? path(@parent[to]) + [to] : []
end
class Ways
  def initialize = @table = [1, 1]
  def upto(n) = (@table << (@table[-1] + @table[-2]) % 1000 while @table.size <= n; @table[n])
end
g = Graph.new
3000.times { |n| g.link(n, n * 2 + 1); g.link(n, n * 2 + 2) }
g.walk(0)
p g.path(2999), Ways.new.upto(3000)
