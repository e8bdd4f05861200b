def rate(zone) = { near: 2 }[zone]
