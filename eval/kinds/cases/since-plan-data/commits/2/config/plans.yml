solo:
  seats: 1
  price: 12
team:
  seats: 5
  price: 49
