class Import
  Row = Struct.new(:id, :town)

  def initialize = @rows = []

  def read(lines)
    lines.each { |line| @rows << Row.new(*line.split(",")) }
    self
  end

  def by_town = @rows.group_by(&:town).transform_values(&:size)
end
