# frozen_string_literal: true

# Runs the program in ARGV without girb, and prints a line of JSON for the last value of each expression:
# its line, its text, the value, and the contents of the expression's receiver afterwards.

require "json"
require "prism"

WATCHED = %i[
  array_node call_node hash_node index_operator_write_node integer_node interpolated_string_node
  local_variable_read_node local_variable_write_node string_node symbol_node
].freeze

def insertions(node, parent = nil)
  inner = node.compact_child_nodes.flat_map { insertions(_1, node) }
  is_label = node.type == :symbol_node && node.slice.end_with?(":")
  return inner if !WATCHED.include?(node.type) || is_label || parent.type == :interpolated_string_node

  receiver = node.receiver.slice if node.respond_to?(:receiver) && node.receiver&.type == :local_variable_read_node
  opening = "witness(#{node.location.start_line}, #{node.slice.dump}, ("
  [[node.location.start_offset, opening], *inner, [node.location.end_offset, "), #{receiver || "nil"})"]]
end

def witness(line, text, value, receiver)
  WITNESSED[[line, text]] = [value.inspect, receiver.inspect]
  value
end

WITNESSED = {} # rubocop:disable Style/MutableConstant
source = File.read(ARGV.fetch(0))
insertions(Prism.parse(source).value).each_with_index.sort_by { |(offset, _), index| [-offset, -index] }
                                     .each { |(offset, text), _| source.insert(offset, text) }
begin
  eval(source, TOPLEVEL_BINDING.dup, File.expand_path(ARGV.fetch(0))) # rubocop:disable Security/Eval
rescue StandardError
  WITNESSED.each { puts JSON.generate(_1.flatten) }
end
