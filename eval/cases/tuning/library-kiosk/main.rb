require_relative "lib/kiosk"

paper = StringIO.new
kiosks = [Kiosk.new(paper), AccessibleKiosk.new(paper, voice: method(:puts))]

kiosks.each_with_index do |kiosk, number|
  kiosk.scan("3901#{number}")
  kiosk.finish
end
puts paper.string
