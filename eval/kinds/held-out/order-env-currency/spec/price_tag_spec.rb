require_relative "../lib/price_tag"

RSpec.describe PriceTag do
  context "in Britain" do
    before { ENV["SHOP_CURRENCY"] = "GBP" }

    it("shows pounds") { expect(PriceTag.new(250).to_s).to eq "£2.50" }
  end

  context "by default" do
    it("rounds to cents") { expect(PriceTag.new(5).to_s).to end_with "0.05" }
    it("shows euros") { expect(PriceTag.new(250).to_s).to eq "€2.50" }
  end
end
