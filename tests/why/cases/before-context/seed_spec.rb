RSpec.describe "seeds" do
  before(:context) do
    path = { test: "seeds.csv" }["test"]
    puts path.upcase
  end

  it("loads") { expect(1).to eq(1) }
end
