require_relative "../lib/a"
RSpec.describe Page do
  context "beta" do
    before { Flags.instance.enable(:beta) }
    it("is new") { expect(subject.title).to eq("New") }
  end
  context "classic" do
    it("is old") { expect(subject.title).to eq("Old") }
  end
end
