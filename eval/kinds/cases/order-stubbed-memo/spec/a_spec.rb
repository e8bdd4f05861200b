require_relative "../lib/a"
RSpec.describe Site do
  it "staging" do
    allow(ENV).to receive(:fetch).and_return("staging.example.com")
    expect(Site.url("a")).to include("staging")
  end
  it("production") { expect(Site.url("a")).to eq("https://example.com/a") }
end
