module Fees
  def self.for(balance)
    case balance
    when 0...1000 then 5
    when 1000...5000 then 3
    when 5001.. then 1
    else 0
    end
  end

  def self.balance(number) = [number, 1900].each_with_index.sum { |part, index| part * (index + 1) } - 1900
end
