class Stock
  Item = Struct.new(:left)

  def initialize(left) = (@item = Item.new(left); @lock = Mutex.new)
  def left = @item.left

  def sell(count)
    seen = @item.left
    sleep 0.05
    @lock.synchronize { @item.left = seen - count }
  end
end
