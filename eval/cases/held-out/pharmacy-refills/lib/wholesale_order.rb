class WholesaleOrder
  def initialize(shelf)
    @shelf = shelf
    @refills = []
  end

  def cover(refills)
    @refills.concat(refills)
    self
  end

  def lines
    demand = @refills.each_with_object(Hash.new(0)) do |refill, totals|
      totals[refill.drug] += refill.quantity
    end
    demand.filter_map do |drug, quantity|
      short = quantity - @shelf.fetch(drug, 0)
      "#{drug} x#{short}" if short.positive?
    end
  end
end
