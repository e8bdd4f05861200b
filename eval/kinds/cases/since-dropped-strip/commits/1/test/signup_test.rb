require "minitest/autorun"
require_relative "../lib/signup"

class SignupTest < Minitest::Test
  def test_case_does_not_matter = assert(Signup.new(["a@b.c"]).taken?(" A@b.c"))
end
