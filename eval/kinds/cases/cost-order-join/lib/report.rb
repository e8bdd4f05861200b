Customer = Struct.new(:id, :region)
Order = Struct.new(:customer_id, :cents)

class Report
  def initialize(customers, orders)
    @customers = customers
    @orders = orders
  end

  def by_region
    @orders.each_with_object(Hash.new(0)) do |order, sums|
      customer = @customers.find { |each| each.id == order.customer_id }
      sums[customer.region] += order.cents
    end
  end
end
