require_relative "../lib/a"
RSpec.describe Shop do
  around do |ex|
    saved = ENV.to_h
    ex.run
    ENV.replace(saved)
  end
  context "usd" do
    after { Shop.reset! }
    it("has it") { Shop.config.currency = "USD"; ENV["SUFFIX"] = "!"; expect(Shop.gross(10)).to eq("12 USD!") }
  end
  context "rest" do
    it("swaps") { Shop.with(0) { expect(Shop.gross(10)).to eq("10 EUR") } }
    it("stubs") { allow(Shop).to receive(:config).and_return(Shop::Config.new(1, "X")); Shop.gross(1) }
    it("rounds") { expect(Shop.gross(9)).to eq("11 EUR") }
  end
end
