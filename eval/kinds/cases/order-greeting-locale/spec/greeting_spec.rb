require_relative "../lib/greeting"

RSpec.describe Greeting do
  subject(:greeting) { Greeting.new("ada") }

  it "greets in German" do
    I18n.locale = :de
    expect(greeting.opening).to eq("Hallo Ada")
  end

  it "greets in French" do
    before = I18n.locale
    I18n.locale = :fr
    expect(greeting.opening).to eq("Salut Ada")
    I18n.locale = before
  end

  it "says goodbye" do
    expect(greeting.closing).to eq("Goodbye!")
  end
end
