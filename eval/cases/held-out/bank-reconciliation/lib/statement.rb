require "csv"

class Statement
  Line = Struct.new(:reference, :payee, :pence)

  attr_reader :account, :lines

  def initialize(account, exports)
    @account = account
    @lines = merge(exports)
  end

  private

  # Downloads may cover overlapping dates.
  def merge(exports)
    lines = exports.flat_map { |text| read(text) }
    lines.sort_by!(&:reference)
    lines.uniq!(&:reference)
  end

  def read(text)
    CSV.parse(text, headers: true).map do |row|
      Line.new(row["ref"], row["payee"], (row["amount"].to_r * 100).to_i)
    end
  end
end
