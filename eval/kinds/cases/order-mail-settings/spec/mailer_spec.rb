require_relative "../lib/mailer"

RSpec.describe Mailer do
  it "has a sender" do
    expect(Mailer.compose("Hi")[:from]).to eq("shop@example.com")
  end

  it "can be given a prefix" do
    Mailer.configure do |config|
      config.prefix = "[staging]"
    end
    expect(Mailer.compose("Hi")[:subject]).to start_with("[staging]")
  end

  it "can be given a sender" do
    Mailer.configure { |config| config.sender = "help@example.com" }
    expect(Mailer.compose("Hi")[:from]).to eq("help@example.com")
  end

  it "leaves the subject as it is" do
    expect(Mailer.compose("Your order")[:subject]).to eq("Your order")
  end
end
