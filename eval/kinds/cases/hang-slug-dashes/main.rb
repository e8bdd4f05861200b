require_relative "lib/slug"

["Hello world", "Tea time", "Salt & pepper"].each { |title| puts Slug.of(title) }
