module Rules
  ALL = []
  def self.price(order) = ALL.inject(order[:cents]) { |cents, rule| rule.call(cents, order) }
end
Dir[File.join(__dir__, "rules/*.rb")].each { |file| require file }
