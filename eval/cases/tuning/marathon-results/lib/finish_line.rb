require "csv"

class FinishLine
  Result = Struct.new(:bib, :category, :seconds)

  def initialize
    @results = []
  end

  def record(bib, category, clock)
    hours, minutes, seconds = clock.split(":").map(&:to_i)
    @results << Result.new(bib, category, hours * 3600 + minutes * 60 + seconds)
  end

  def checkpoint
    CSV.generate(headers: Result.members, write_headers: true) do |csv|
      @results.each { |result| csv << result.to_a }
    end
  end

  def restore(text)
    CSV.parse(text, headers: true).each do |row|
      @results << Result.new(row["bib"], row["category"], row["seconds"])
    end
  end

  def podium(category)
    @results
      .select { |result| result.category == category }
      .sort_by(&:seconds)
      .first(3)
      .map(&:bib)
  end
end
