require "json"

class TaxTable
  def initialize(year, log: [])
    @year = year
    @log = log
  end

  def bands
    @bands ||= load_bands
  end

  private

  def load_bands
    JSON.load_file(File.expand_path("data/#{@year}.json", __dir__))
  rescue SystemCallError, JSON::ParserError => e
    @log << e.message
    nil
  end
end
