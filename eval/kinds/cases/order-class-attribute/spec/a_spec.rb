require_relative "../lib/a"
RSpec.describe List do
  it "small" do
    List.per_page = 2
    expect(subject.pages(4)).to eq(2)
  end
  it("default") { expect(subject.pages(20)).to eq(2) }
end
