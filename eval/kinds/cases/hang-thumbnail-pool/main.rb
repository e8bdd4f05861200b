require_relative "lib/pool"

pool = Pool.new(3) { |name| name.sub(".jpg", "_small.jpg") }
%w[a.jpg b.jpg c.jpg d.jpg].each { |name| pool.add(name) }
pool.finish
