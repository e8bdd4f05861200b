require_relative "lib/sync"

files = [{ name: "a", changed: 12 }, { name: "b", changed: 30 }, { name: "c", changed: 3 }, { name: "d", changed: 44 }]
Sync.new(Logger.new($stderr), 10).call(files)
