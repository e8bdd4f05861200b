require_relative "../lib/notifier"

RSpec.describe Notifier do
  it "sends at noon" do
    subject.notify({ email: "a@example.com" }, 12)
    expect(subject.outbox.size).to eq(1)
  end
end
