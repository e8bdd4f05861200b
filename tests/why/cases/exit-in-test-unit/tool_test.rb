require "test/unit"

def run_tool(words)
  exit if words.empty?
end

class ToolTest < Test::Unit::TestCase
  def test_no_words = run_tool([])
end
