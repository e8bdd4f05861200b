require "minitest/autorun"
require_relative "../lib/label"

class LabelTest < Minitest::Test
  def self.test_order = :alpha

  2005.times do |number|
    define_method(format("test_%04d", number)) do
      changes = number == 5 ? { width: 4 } : { fill: "." }
      assert_match(/\ABox/, Label.new("box number #{number}", **changes).to_s)
    end
  end

  def test_the_default_width
    assert_equal "Tea.........", Label.new("tea").to_s
  end
end
