class Reconciler
  def initialize(book)
    @book = book
  end

  def report(statement)
    matched, open = split(statement.lines)
    ["#{statement.account}: #{matched.size} matched", *open.map { |line| "  query #{line.payee} #{line.pence}" }]
  end

  private

  def split(lines)
    lines.partition { |line| @book[line.reference] == line.pence }
  end
end
