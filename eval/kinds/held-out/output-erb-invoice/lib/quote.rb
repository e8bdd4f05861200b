require "erb"

class Quote
  Line = Struct.new(:name, :net)
  def initialize(lines) = @lines = lines.map { Line.new(*_1) }
  def net = @lines.sum(&:net)
  def vat = (net * 0.02).round(2)
  def gross = net + vat

  def render
    template = ERB.new(File.read("quote.erb"), trim_mode: "-")
    template.filename = "quote.erb"
    template.result(binding)
  end
end
