class Heat
  attr_reader :swimmers

  def initialize(swimmers)
    @swimmers = swimmers
  end

  def top_seed
    swimmers.min_by { |swimmer| swimmer[:best] }
  end
end

class Gala
  LANES = 2

  def self.heats(entries)
    heats = []
    batch = []
    entries.each do |entry|
      batch << entry
      if batch.length == LANES
        heats << Heat.new(batch)
        batch.clear
      end
    end
    heats
  end
end
