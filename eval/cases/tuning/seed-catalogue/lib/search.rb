class Search
  Page = Struct.new(:heading, :packets, :note)

  def initialize(packets)
    @packets = packets
  end

  def sowable_in(month, in_stock: true)
    matches = @packets.select { |packet| packet.months.cover?(month) }
    matches = matches.select! { |packet| packet.stock > 0 } if in_stock
    Page.new("Sow in month #{month}", matches)
  end
end
