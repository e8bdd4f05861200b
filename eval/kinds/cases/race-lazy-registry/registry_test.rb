require "minitest/autorun"
require_relative "lib/registry"

class RegistryTest < Minitest::Test
  def test_plugins_register_at_once
    %w[csv pdf xml].map { |name| Thread.new { Registry.instance.register(name) } }.each(&:join)
    assert_equal %w[csv pdf xml], Registry.instance.names.sort
  end
end
