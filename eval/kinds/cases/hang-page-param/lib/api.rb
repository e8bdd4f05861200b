class Api
  ROWS = (1..7).to_a
  def list(page: 1, per: 3) = ROWS[(page - 1) * per, per] || []
end
class Import
  def initialize(api) = @api = api
  def run
    page = 1
    total = 0
    loop do
      rows = fetch(page)
      break if rows.empty?
      total += rows.sum
      page += 1
    end
    total
  end
  def fetch(page)
    @api.list(per: 3)
  end
end
