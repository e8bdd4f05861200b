# frozen_string_literal: true

module Girb
  module Debugger
    # Records expressions each time a line is about to run, and once more when the loop around it ends.
    # Its hooks are aimed at that line alone, so the rest of the program runs at full speed.
    class Tracker
      attr_reader :file, :line

      def initialize(params, notes)
        @file = File.exist?(params[:file]) ? File.realpath(params[:file]) : params[:file]
        @line, @in_block, @loop = params.values_at(:line, :in_block, :loop)
        @samples = Samples.new(params[:expressions])
        @sampler = Sampler.new(params[:expressions], params[:until], @samples)
        @notes = notes
        @hooks = []
        @depth = 0
      end

      # `stop` is where the program is now, which may be the very line.
      def start(stop)
        hook(Adapter.compiled_code_of(@file))
        top = stop&.frames&.first
        return unless top&.binding && [top.file, top.line] == [@file, @line] && stop.line_hooks_done? && !@in_block

        @first_binding = top.binding
        # Stopping again where the last `track` stopped would get nowhere.
        @repeats_stop = stop.by_track?
      end

      # Takes the sample that is due at the current stop, and returns whether that ends the tracking.
      def sample_current_line
        return false unless @first_binding

        @sample = @sampler.for(@first_binding)
        stops?(@sample.call(@binding = @first_binding)) && !@repeats_stop
      end

      def loaded(code)
        hook(family_of(code)) if code.absolute_path == @file
      end

      def unhook
        @hooks.slice!(0..).each(&:disable)
      end

      # The program's end is also the end of a loop that nothing follows.
      def sample_loop_end
        binding = @binding
        return false unless binding && @loop

        @binding = nil
        stops?(@sample.call(binding)).tap { @samples.mark_loop_end }
      end

      def to_h = @samples.to_h

      private

      def family_of(code) = [code, *children_of(code).flat_map { family_of(_1) }]

      def children_of(code) = [].tap { |children| code.each_child { children << _1 } }

      # A hook covers the blocks inside its target too, so only the outermost code is a target.
      def outermost(codes) = codes - codes.flat_map { family_of(_1).drop(1) }

      def with_event(codes, line, event) = codes.select { _1.trace_points.include?([line, event]) }

      def hook(codes)
        line = first_line_with_code(codes, @line)
        return unless line

        on_line = with_event(codes, line, :line)
        targets = outermost(on_line)
        blocks = outermost((on_line - targets).select { block?(_1) })
        targets = blocks if @in_block && blocks.any? && targets.any? { !block?(_1) || _1.first_lineno < line }
        targets.each { hook_line(_1, line) }
        outermost(targets.flat_map { family_of(_1).drop(1) } & on_line).each { skip_block(_1) }
        hook_loop_end(codes) if @loop
      end

      # Ruby reports some statements of several lines at a later one.
      def first_line_with_code(codes, line)
        codes.flat_map(&:trace_points).filter_map { |at, event| at if event == :line && at >= line }.min
      end

      def block?(code) = code.trace_points.any? { _1.last == :b_call }

      def hook_line(code, line)
        sample = nil
        enable(code, :line, target_line: line) do |event|
          next if @depth != 0

          @binding = event.binding
          verdict = (@sample = sample ||= @sampler.for(@binding)).call(@binding)
          halt if verdict && stops?(verdict)
        end
      end

      # A block on the tracked line would otherwise add a sample at each of its calls.
      def skip_block(code)
        enable(code, :b_call, :b_return) { @depth = [@depth + (_1.event == :b_call ? 1 : -1), 0].max }
      end

      def hook_loop_end(codes)
        following = @loop[:next_line] && first_line_with_code(codes, @loop[:next_line])
        outermost(with_event(codes, following, :line)).each do |code|
          enable(code, :line, target_line: following) { halt if sample_loop_end }
        end
        last = @loop[:scope_end]
        with_event(codes, last, :return).each { |code| enable(code, :return) { halt if sample_loop_end } }
        outermost(with_event(codes, last, :b_return)).each do |code|
          enable(code, :b_return) { halt if _1.lineno == last && sample_loop_end }
        end
      end

      def enable(code, *events, **options, &handler)
        @hooks << TracePoint.new(*events, &handler).tap { _1.enable(target: code, **options) }
      end

      # `verdict` is the value of `until`.
      def stops?(verdict)
        return false unless verdict

        @notes << "`until` raised #{Probe::Errors.summary(verdict.error)}" if Samples::Raised === verdict
        true
      end

      def halt
        unhook
        Adapter.stop_here(:track)
      end
    end
  end
end
