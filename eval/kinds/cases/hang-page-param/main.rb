require_relative "lib/api"
p Import.new(Api.new).run
