require "singleton"
require "set"
class Flags
  include Singleton
  def initialize = @on = Set.new
  def enable(name) = @on << name
  def on?(name) = @on.include?(name)
end
class Page
  def title
    if Flags.instance.on?(:beta)
      "New"
    else
      "Old"
    end
  end
end
