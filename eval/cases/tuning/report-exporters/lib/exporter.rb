class Exporter
  class << self
    def columns = @columns

    def column(name, &formatter)
      @columns ||= {}
      @columns[name] = formatter || :to_s.to_proc
    end
  end

  def initialize(rows)
    @rows = rows
    @layout = self.class.columns
  end

  def export
    [header, *@rows.map { |row| line(row) }].join("\n")
  end

  private

  def separator = ","

  def header
    @layout.keys.join(separator)
  end

  def line(row)
    @layout.map { |name, formatter| formatter.call(row[name]) }.join(separator)
  end
end
