class Directory
  PAGE = 3

  def initialize(names) = @names = names

  def list(query)
    start = query[:after] || 0
    finish = start + PAGE
    { names: @names[start...finish], cursor: (finish if finish < @names.size) }
  end
end
