module Clock
  def self.year = 2024
end

Voucher = Struct.new(:code, :last_year) do
  def valid? = code.size == 6 && last_year >= Clock.year
end
