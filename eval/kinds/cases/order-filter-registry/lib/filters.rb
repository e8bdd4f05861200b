class Filters
  @@all = [->(text) { text.strip }]

  def self.register(&filter)
    @@all << filter
  end

  def self.apply(text)
    @@all.inject(text) { |result, filter| filter.call(result) }
  end
end
