module Atlas
  def self.towns = @towns ||= {}
  def self.add(name, people) = towns[name] = people
  def self.largest(count) = towns.sort_by { |_, people| people }.first(count).map(&:first)
end
