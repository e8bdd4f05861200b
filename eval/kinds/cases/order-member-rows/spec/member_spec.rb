require_relative "../lib/member"

RSpec.describe "signing up" do
  it "lower-cases an address" do
    expect(Member.create!(email: "A@example.com").email).to eq("a@example.com")
  end

  it "founds a club" do
    expect(Club.create!(name: "Chess")).to be_persisted
  end
end

RSpec.describe Member do
  around do |example|
    ActiveRecord::Base.transaction do
      example.run
      raise ActiveRecord::Rollback
    end
  end

  it "starts active" do
    expect(Member.create!(email: "b@example.com")).to be_active
  end

  it "counts the active members" do
    Member.create!(email: "c@example.com")
    expect(Member.headline).to eq("1 active")
  end
end
