solo:
  seats: 1
  price: 9
team:
  seats: 10
  price: 49
