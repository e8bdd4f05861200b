require "json"
class User
  attr_reader :name, :city
  def initialize(row)
    @name = row[:name]
    @city = row["city"]
  end
end
def letter(u) = "Dear #{u.name}, your parcel to #{u.city} has left."
puts letter(User.new(JSON.parse('{"name":"A","city":"Ely"}')))
