$dry_run = false

class Export
  attr_reader :sink

  def initialize
    @sink = []
  end

  def run(rows)
    rows.each { |row| emit(row.join(";")) }
    rows.size
  end

  private

  def emit(line)
    return if $dry_run

    @sink << line
  end
end
