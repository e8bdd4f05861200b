require_relative "lib/ledger"

months = ["rent;800\nfood;120.50\n", "rent;800\n# paid late\nfood;98.10\n"]
months.each { |text| puts Ledger.new(text).entries.sum(&:cents) }
