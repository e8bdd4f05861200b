require_relative "../lib/catalogue"

RSpec.describe Catalogue do
  it "shows a price" do
    expect(Catalogue.new("tea" => 250).price("tea")).to eq(250)
  end

  it "knows jam" do
    expect(Catalogue.new("jam" => 400).price("jam")).to eq(400)
  end

  it "adds up a basket" do
    expect(Catalogue.new("tea" => 300, "jam" => 400).total(%w[tea jam])).to eq(700)
  end
end
