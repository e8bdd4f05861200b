require_relative "lib/exporter"

class DonationExporter < Exporter
  column :fund
  column(:cents) { |cents| format("%.2f", cents / 100.0) }
end

class TabbedDonationExporter < DonationExporter
  private def separator = "\t"
end

donations = [{ fund: "roof", cents: 12_500 }, { fund: "library", cents: 4_050 }]

[DonationExporter, TabbedDonationExporter].each do |exporter|
  puts exporter.new(donations).export
end
