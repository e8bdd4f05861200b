module Exporter
  class << self
    def filters = (@filters ||= [])

    def filter(&block)
      filters.push(block)
    end

    def export(rows)
      kept = filters.reduce(rows) { |left, test| left.select(&test) }
      kept.map { |row| row.join(";") }.join("\n")
    end
  end
end
