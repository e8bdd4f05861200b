require "stringio"

class Kiosk
  def initialize(printer)
    @printer = printer
    @items = []
  end

  def scan(barcode)
    @items << barcode
  end

  def finish
    @items.each { |barcode| print_line("Borrowed #{barcode}") }
    @items.clear
  end

  private

  def print_line(text)
    @printer.write(text, "\n")
  end
end

class AccessibleKiosk < Kiosk
  def initialize(printer, voice:)
    @receipt_printer = printer
    @voice = voice
    @items = []
  end

  def scan(barcode)
    @voice.call("Scanned #{barcode}")
    super
  end
end
