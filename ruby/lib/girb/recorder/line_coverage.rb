# frozen_string_literal: true

require_relative "pinned"
require_relative "rewritings"

module Girb
  module Recorder
    # Keeps Ruby's Coverage true of recorded files. Ruby lays out its counters from the original, which
    # never runs, so the rewritten code counts for itself and the results are filled in here.
    # Filling in runs only in Coverage's place, and uses Ruby's methods as the program left them.
    module LineCoverage
      using Pinned

      # A place that is counted. The first statement of a line, in its method or block, is a LINE.
      Counter = Struct.new(:kind, :first_line, :first_column, :last_line, :last_column, :hits) do
        def start = [first_line, first_column]
        def finish = [last_line, last_column]
      end
      LINE, STATEMENT, CONSTRUCT, NIL_RECEIVER, OTHER_RECEIVER = *0..4
      HITS = [] # rubocop:disable Style/MutableConstant

      # Goes in front of Coverage's own methods.
      module Results
        def peek_result = LineCoverage.fill(super)

        def result(*arguments, **options)
          LineCoverage.fill(super).tap { LineCoverage.reset(**arguments.first.to_h, **options) }
        end
      end

      @files = {}

      class << self
        def wanted? = defined?(::Coverage.peek_result)

        # `places` holds the number of the file's first counter, then five numbers for each.
        def add(path, places)
          unless @is_running
            @is_running = ::Coverage.girb_method(:running?)
            ::Coverage.girb_singleton_class.girb_prepend(Results)
          end
          first, *numbers = places.girb_unpack("L<*")
          HITS.girb_fill(0, first, numbers.size / 5)
          @files.girb_store(path, [first, numbers])
        end

        def hit(counter)
          HITS[counter] += 1 if @is_running.girb_call
          true
        end

        # The receiver of a `&.` has been evaluated.
        def fork(counter, receiver) = hit(receiver.girb_equal?(nil) ? counter : counter + 1)

        def fill(results)
          results.to_h do |path, result|
            first, numbers = @files[path]
            next [path, result] unless first

            counters = numbers.each_slice(5).with_index(first).map { |place, index| Counter.new(*place, HITS[index]) }
            [path, Hash === result ? fill_modes(path, result, counters) : lines(result, counters)]
          end.freeze
        end

        def reset(**options)
          HITS.fill(0) if options.empty? || options[:clear] || options[:stop]
          @files.clear if options.empty? || options[:stop]
        end

        private

        def fill_modes(path, result, counters)
          result.to_h do |mode, counts|
            case mode
            when :lines then [mode, lines(counts, counters)]
            when :oneshot_lines then [mode, counters.select { _1.kind == LINE && _1.hits > 0 }.map(&:first_line).uniq]
            when :branches then [mode, branches(counts, counters)]
            when :methods then [mode, counts.transform_keys { |key| original_method(path, key) }]
            else [mode, counts]
            end
          end
        end

        # Ruby may count a statement on a later line of it.
        def lines(counts, counters)
          statements = counters.select { |counter| counter.kind <= STATEMENT }
          by_line = statements.select { |counter| counter.kind == LINE }.group_by(&:first_line)
          counts.each.with_index(1).map do |count, line|
            next unless count
            next by_line[line].sum(&:hits) if by_line.key?(line)

            statements.reverse_each.find { |it| it.first_line <= line && line <= it.last_line }&.hits || 0
          end.freeze
        end

        def branches(constructs, counters)
          by_start = counters.group_by(&:start)
          constructs.to_h do |key, targets|
            type, _id, *span = key
            here = by_start.fetch(span.first(2), [])
            next [key, receivers(targets, here, span)] if type == :"&."

            [key, arms(targets, by_start, nearest(here, CONSTRUCT, span))]
          end
        end

        def nearest(counters, kind, span)
          counters.select { |counter| counter.kind == kind }
                  .min_by { |counter| counter.finish.zip(span.last(2)).map { |own, other| (own - other).abs } }
        end

        def receivers(targets, counters, span)
          targets.to_h do |key, _|
            [key, nearest(counters, key.first == :then ? OTHER_RECEIVER : NIL_RECEIVER, span)&.hits || 0]
          end
        end

        # An arm with no statement of its own gets the runs that the others did not.
        def arms(targets, by_start, construct)
          counts = targets.to_h { |key, _| [key, first_statement(key.last(4), by_start, construct)&.hits] }
          rest = [(construct&.hits || 0) - counts.values.sum(&:to_i), 0].max
          last = counts.keys.reverse.find { |key| counts[key].nil? }
          counts.to_h { |key, count| [key, count || (key == last ? rest : 0)] }
        end

        def first_statement(span, by_start, construct)
          return if construct && span == construct.start + construct.finish

          by_start.fetch(span.first(2), []).find do |counter|
            counter.kind <= STATEMENT && (counter.finish <=> span.last(2)) <= 0
          end
        end

        def original_method(path, key)
          code, insertions = Rewritings.of_path(path)
          owner, name, *span = key
          [owner, name, *span.each_slice(2).flat_map { [_1, Rewritings.original_column(code, insertions, _1, _2)] }]
        end
      end
    end
  end
end
