require_relative "lib/slug"

p Slug.new("go go").stutters?
p Slug.new("Internationalisation considerations notwithstanding everything!").stutters?
