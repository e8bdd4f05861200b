class Registry
  def self.instance
    @instance ||= new
  end

  attr_reader :names

  def initialize
    sleep 0.02
    @names = []
  end

  def register(name) = @names << name
end
