module Survey
  def self.measure(plot) = (sleep 0.05; plot * 2)

  def self.area(plots)
    total = 0
    workers = plots.map do |plot|
      Thread.new { total = total + measure(plot) }
    end
    workers.each(&:join)
    total
  end
end
