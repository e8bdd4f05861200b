module Invoices
  Line = Struct.new(:name, :cents, :count)

  class Reader
    def read(text) = text.lines.map { |row| line(cells(row)) }
    def cells(row) = row.split(";").map(&:strip)
    def line(cells) = Line.new(cells[0], amount(cells[1]), count(cells[2]))
    def amount(cell) = (cell.to_r * 100).to_i
    def count(cell) = cell&.to_i
  end

  class Printer
    def print(lines) = [*lines.map { |line| row(line) }, footer(lines)].join("\n")
    def row(line) = "#{label(line)}: #{money(total(line))}"
    def label(line) = line.name.capitalize
    def total(line) = line.cents * line.count
    def footer(lines) = "Due: #{money(lines.sum { |line| total(line) })}"

    def money(cents)
      units, rest = cents.divmod(100)

      # A round sum has no decimals.
      return units.to_s if rest.zero?

      "#{units}.#{rest}"
    end
  end

  def self.print(text) = Printer.new.print(Reader.new.read(text))
end
