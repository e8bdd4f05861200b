class Gateway
  def charge(c) = c > 100 ? :declined : :ok
end
class Checkout
  def pay(c) = Gateway.new.charge(c) == :ok
end
