class Catalogue
  PAGES = { nil => { items: %w[a b], next: "p2" }, "p2" => { items: %w[c], next: nil } }.freeze

  def page(cursor) = PAGES.fetch(cursor)

  def count
    cursor = nil
    total = 0
    loop do
      reply = page(cursor)
      total += reply[:items].size
      break unless reply[:next]
      cursor = reply["next"]
    end
    total
  end
end
