module Bus
  LISTENERS = []
  def self.listen(&block) = LISTENERS << block
end

class Ticker
  def handle(request)
    view = "price #{request} " * 20
    Bus.listen { view.clear }
    view.size
  end
end
