class Policy
  attr_reader :warn_days, :page_days, :ignored

  def self.from_file(path)
    pairs = File.readlines(path, chomp: true).grep(/\A\w+=/).map { |line| line.split("=", 2) }
    new(pairs.to_h)
  end

  def initialize(env)
    @ignored = env.fetch("IGNORE_HOSTS", "").split(",")
    @warn_days = env.fetch("WARN_DAYS", 30)
    @page_days = env.fetch("PAGE_DAYS", 7).to_i
  end
end
