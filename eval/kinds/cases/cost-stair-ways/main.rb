def ways(steps)
  return 1 if steps < 2

  ways(steps - 1) + ways(steps - 2)
end

puts ways(23)
