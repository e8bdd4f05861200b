en:
  greeting: Hello
  farewell: Goodbye
  brand: Wayfarer
pt:
  greeting: Olá
  farewell: Adeus
