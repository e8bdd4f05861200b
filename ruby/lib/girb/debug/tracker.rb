# frozen_string_literal: true

module Girb
  module Debugger
    # Records expressions each time a line is about to run, and once more when the loop around it ends.
    # Its hooks are aimed at that line alone, so the rest of the program runs at full speed.
    class Tracker
      attr_reader :file, :line

      def initialize(params, notes)
        @file = Original::File.exist?(params[:file]) ? Original::File.realpath(params[:file]) : params[:file]
        @line, @in_block, @loop = params.values_at(:line, :in_block, :loop)
        @samples = Samples.new(params[:expressions])
        @sampler = Sampler.new(params[:expressions], params[:until], @samples)
        @notes = notes
        @hooks = []
        @depth = 0
        # For each hook, its sampling code and the binding of its latest hit.
        @latest = []
      end

      # `stop` is where the program is now, which may be the very line.
      def start(stop)
        hook(CompiledFile.new(Adapter.compiled_code_of(@file)))
        top = stop&.frames&.first
        return unless top&.binding && [top.file, top.line] == [@file, @line] && stop.line_hooks_done? && !@in_block

        @first_binding = top.binding
        # Stopping again where the last `track` stopped would get nowhere.
        @repeats_stop = stop.by_track?
      end

      # Takes the sample that is due at the current stop, and returns whether that ends the tracking.
      def sample_current_line
        return false unless @first_binding

        sample = @sampler.for(@first_binding)
        @latest.unshift([sample, @first_binding])
        stops?(sample.call(@first_binding)) && !@repeats_stop
      end

      def loaded(code)
        hook(CompiledFile.new(CompiledFile.family_of(code))) if code.absolute_path == @file
      end

      def unhook
        @hooks.slice!(0..).each(&:disable)
      end

      # The program's end is also the end of a loop that nothing follows.
      def sample_loop_end
        sample, binding = @latest.reverse_each.find { _1[1] }
        return false unless sample && @loop

        @latest.each { _1[1] = nil }
        stops?(sample.call(binding)).tap { @samples.mark_loop_end }
      end

      def to_h = @samples.to_h

      private

      def hook(file)
        line = file.first_line_with_code(@line)
        return unless line

        on_line = file.with_event(line, :line)
        targets = targets_among(on_line, line)
        inner_blocks = CompiledFile.outermost(targets.flat_map { CompiledFile.inside(_1) } & on_line)
        inner_blocks.each { skip_block(_1) }
        targets.each do |code|
          hit = handler_for(file, code)
          enable(code, :line, target_line: line, &(inner_blocks.any? ? proc { hit.call(_1) if @depth.zero? } : hit))
        end
        hook_loop_end(file) if @loop
      end

      def targets_among(on_line, line)
        targets = CompiledFile.outermost(on_line)
        blocks = CompiledFile.outermost((on_line - targets).select { CompiledFile.block?(_1) })
        opens_them = targets.any? { !CompiledFile.block?(_1) || _1.first_lineno < line }
        @in_block && blocks.any? && opens_them ? blocks : targets
      end

      # It runs at every hit, where each statement shows in the time. So the first sample makes its successor.
      def handler_for(file, code)
        @latest << (latest = [])
        kept = []
        first = nil
        sample = lambda do |binding|
          sample = latest[0] = @sampler.for(first = binding)
          keep(binding, kept, file.around(code))
          sample.call(binding)
        end
        proc do |event|
          halt if (held = ((own = kept[0]) || sample).call(latest[1] = own ? first : event.binding)) && stops?(held)
        end
      end

      # Has `kept` hold sampling code that reads this one binding, for as long as it serves every hit.
      def keep(binding, kept, around)
        owner = @sampler.only_locals(binding)&.then { LocalsOwner.of(_1, around) }
        return unless owner

        sample = @sampler.for(binding, only_this_one: true)
        called_again = false
        forget = proc do
          called_again = true
          kept.clear
        end
        enable(owner.code, :call, &forget) if owner.method?
        # Another thread may call it during the search, so that is checked last, and with no call in between.
        kept[0] = sample if owner.only_run? && !called_again
      end

      # A block on the tracked line would otherwise add a sample at each of its calls.
      def skip_block(code)
        enable(code, :b_call, :b_return) { @depth = [@depth + (_1.event == :b_call ? 1 : -1), 0].max }
      end

      def hook_loop_end(file)
        following = @loop[:next_line] && file.first_line_with_code(@loop[:next_line])
        file.outermost_with_event(following, :line).each do |code|
          enable(code, :line, target_line: following) { halt if sample_loop_end }
        end
        last = @loop[:scope_end]
        file.with_event(last, :return).each { |code| enable(code, :return) { halt if sample_loop_end } }
        file.outermost_with_event(last, :b_return).each do |code|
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
