require "minitest/autorun"
require_relative "../lib/plan"

class PlanTest < Minitest::Test
  def test_a_team_of_eight = assert(Plan.new("team").room_for?(8))
end
