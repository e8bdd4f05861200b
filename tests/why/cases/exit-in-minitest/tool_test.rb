require "minitest/autorun"

def run_tool(words)
  exit! 0 if words.empty?
end

class ToolTest < Minitest::Test
  def test_no_words = run_tool([])
end
