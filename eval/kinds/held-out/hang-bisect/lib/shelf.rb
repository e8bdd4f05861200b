class Shelf
  def initialize(codes) = @codes = codes.sort

  def position(code)
    low = 0
    high = @codes.size - 1
    while low < high
      middle = (low + high) / 2
      if @codes[middle] < code
        low = middle
      else
        high = middle
      end
    end
    low
  end
end
