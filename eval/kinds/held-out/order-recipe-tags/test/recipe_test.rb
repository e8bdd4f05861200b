require "minitest/autorun"
require_relative "../lib/recipe"

class RecipeTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_a_servings = assert_equal("Serves 4", Recipe.new(servings: 4).caption)

  def test_b_vegan_mark
    assert_equal "Serves 2 (v)", Recipe.new.tag("vegan").caption
  end

  def test_c_own_tags = assert(Recipe.new(tags: ["vegan"]).vegan?)
  def test_d_plain_caption = assert_equal("Serves 2", Recipe.new.caption)
end
