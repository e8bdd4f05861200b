module Audit
  def self.events = @events ||= []
  def self.record(e) = events << e
  def self.stats = @stats ||= Hash.new(0)
end
class Account
  @@last_id = 0
  ALL = []
  attr_reader :balance
  def initialize(b)
    @id = @@last_id += 1
    @balance = b
    ALL << self
  end
  def withdraw(n)
    Audit.stats[:withdraw] += 1
    Audit.record([@id, n]) unless Audit.events.size > 1000
    @balance -= n + n / 10
    Audit.record(:done)
    self
  end
end
