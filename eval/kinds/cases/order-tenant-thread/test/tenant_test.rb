require "minitest/autorun"
require_relative "../lib/tenant"

class TenantTest < Minitest::Test
  def test_errors_pass_through
    assert_raises(KeyError) { Tenant.switch("acme") { {}.fetch(:plan) } }
  end

  def test_tables_follow_the_tenant
    assert_equal "zeta.users", Tenant.switch("zeta") { Tenant.table("users") }
  end

  def test_switching_nests
    assert_equal "b", Tenant.switch("a") { Tenant.switch("b") { Tenant.current } }
  end

  def test_tables_are_public_by_default
    assert_equal "public.users", Tenant.table("users")
  end
end
