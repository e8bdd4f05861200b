require_relative "lib/profile"

profile = Profile.new('{"name":"ida may","born":1990,"address":{"city":"Leeds"},"tags":["b","a"]}')
puts JSON.pretty_generate(profile.to_h)
