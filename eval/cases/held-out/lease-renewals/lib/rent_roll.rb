require "csv"
require "date"

class RentRoll
  def initialize(path)
    @path = path
  end

  def leases
    CSV.foreach(@path, headers: true).with_index(2).map do |row, number|
      Lease.new(
        unit: row["unit"],
        starts_on: date(row["start"], number),
        months: Integer(row["months"]),
        rent: Integer(row["rent"])
      )
    end
  end

  private

  def date(text, number)
    Date.strptime(text, "%Y-%m-%d")
  rescue Date::Error => error
    warn "row #{number}: #{error.message}"
  end
end
