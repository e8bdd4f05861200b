require_relative "lib/client"

client = Client.new(%w[/me /orders])
%w[/me /orders /admin].each { |path| puts client.get(path) }
