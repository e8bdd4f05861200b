# frozen_string_literal: true

require "prism"
require "tempfile"

module History
  # What a backtrace and Ochiai make of a bug, from one plain run. Both rank the methods of lib/.
  class Baselines
    PRELOAD = "-r#{__dir__}/line_coverage".freeze

    # Methods by falling score. Those of one score come in random order, so a place is only likely.
    Ranking = Data.define(:ahead, :tied, :right) do
      def self.of(scores, &right)
        best = scores.select { |method, _| right.call(method) }.values.max or return new(0, 0, 0)
        tied = scores.select { |_, score| score == best }.keys
        new(scores.values.count { _1 > best }, tied.size, tied.count(&right))
      end

      def chance_within(places)
        draws = (places - ahead).clamp(0, tied)
        1 - (0...draws).reduce(1r) { |miss, draw| miss * [tied - right - draw, 0].max / (tied - draw) }
      end
    end

    def initialize(bug)
      @bug = bug
      @methods = Hash.new { |known, file| known[file] = line_ranges(Prism.parse_file("#{bug.folder}/#{file}").value) }
      @tests = Tempfile.create do |file|
        bug.run(measured(bug.command), "RUBYOPT" => PRELOAD, "GIRB_EVAL_TESTS" => file.path)
        [].tap { |tests| tests << Marshal.load(file) until file.eof? } # rubocop:disable Security/MarshalLoad
      end
    end

    # The first failure's frames, from the top.
    def backtrace
      places = @tests.filter_map(&:last).first.to_a.filter_map { _1.match(%r{\A(lib/[^:]+):(\d+)}) }
      methods = places.filter_map { method_at(_1[1], _1[2].to_i) }.uniq
      ranking(methods.each_with_index.to_h { |method, depth| [method, -depth] })
    end

    # A method has the score of its most suspicious line.
    def ochiai
      failed, passed = @tests.partition(&:last).map do |tests|
        tests.flat_map { |lines, _| lines.flat_map { |file, numbers| [file].product(numbers) } }.tally
      end
      scores = Hash.new(0)
      failed.each do |line, count|
        method = method_at(*line) or next
        scores[method] = [scores[method], count / Math.sqrt(count + passed.fetch(line, 0))].max
      end
      ranking(scores)
    end

    private

    # Ruby loads what its own options require before what RUBYOPT does.
    def measured(command) = command.first == "ruby" ? command.dup.insert(1, PRELOAD) : command

    def ranking(scores) = Ranking.of(scores) { |file, lines| @bug.faulty?(file, lines.begin) }

    def method_at(file, line) = @methods[file].find { _1.cover?(line) }&.then { [file, _1] }

    def line_ranges(node)
      return [node.location.start_line..node.location.end_line] if node.is_a?(Prism::DefNode)

      node.compact_child_nodes.flat_map { line_ranges(_1) }
    end
  end
end
