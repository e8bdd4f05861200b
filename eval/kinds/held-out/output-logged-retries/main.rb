require_relative "lib/courier"

parcels = [{ id: 11, route: :north }, { id: 12, route: :south }, { id: 13, route: :north }]
Courier.new(Logger.new($stderr)).send_all(parcels)
