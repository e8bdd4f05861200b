# frozen_string_literal: true

require_relative "lib/decoder"
require_relative "lib/ledger"

feed = %w[CHG|ac-1|2500 HBT CHG|ac-2|990 RFD|ac-1|500 HBT]
events = feed.map(&Decoder.method(:call))

ledger = Ledger.new
events.each { ledger.apply(_1) }
ledger.balances.each { |account, cents| puts "#{account} #{cents}" }
