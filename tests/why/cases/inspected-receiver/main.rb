class Parcel
  def self.name = (puts "name was called") || "Parcel"
  def inspect = (puts "inspect was called") || "a parcel"
  def weight = 3
end

puts "weighing"
Parcel.new.wieght
