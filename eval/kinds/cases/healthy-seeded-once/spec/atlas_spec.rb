require_relative "../lib/atlas"

RSpec.describe Atlas do
  before(:all) { Atlas.add("Ely", 20_000) }

  before do
    if Atlas.towns.size < 2
      Atlas.add("York", 200_000)
      Atlas.add("Bath", 90_000)
    end
  end

  it "knows three towns" do
    expect(Atlas.towns.size).to eq(3)
  end

  it "lists the largest first" do
    expect(Atlas.largest(2)).to eq(%w[York Bath])
  end
end
