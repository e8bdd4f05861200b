require "json"

class Profile
  def initialize(text) = @data = JSON.parse(text)
  def name = @data["name"].split.map(&:capitalize).join(" ")

  def city
    @data["address"][:city]
  end

  def age = 2024 - @data["born"]
  def to_h = { name: name, city: city, age: age, tags: @data["tags"].sort }
end
