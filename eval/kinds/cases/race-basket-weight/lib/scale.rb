module Scale
  GRAMS = { tea: 250, jam: 340, rice: 1000 }.freeze

  def self.weigh(item)
    sleep 0.01
    GRAMS.fetch(item)
  end

  def self.total(items)
    total = 0
    threads = items.map do |item|
      Thread.new { total += Scale.weigh(item) }
    end
    threads.each(&:join)
    total
  end
end
