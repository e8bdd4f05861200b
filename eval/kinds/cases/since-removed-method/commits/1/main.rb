require_relative "lib/user"

user = User.new("Ida", "May")
puts user.full_name
