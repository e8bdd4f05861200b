class Campaign
  def send_to(addresses)
    results = Queue.new
    addresses.each do |address|
      Thread.new do
        receipt = deliver(address)
        results << receipt
      rescue ArgumentError => e
        warn "skipped: #{e.message}"
      end
    end
    Array.new(addresses.size) { results.pop }
  end

  private

  def deliver(address)
    raise ArgumentError, "#{address} has no domain" unless address.include?("@")

    "sent to #{address}"
  end
end
