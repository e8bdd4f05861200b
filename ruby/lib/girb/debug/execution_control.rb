# frozen_string_literal: true

module Girb
  module Debugger
    # Moves the program on, and reports where it got to.
    class ExecutionControl
      MOVES = %w[step next finish until continue].freeze
      SELECTIONS = %w[up down frame thread].freeze
      PAUSE_SECONDS = 5

      attr_reader :event_loop

      # `tap` is nil when the core reads the program's output itself.
      def initialize(control, tap)
        @control = control
        @tap = tap
        @under_way = control.running?
        @event_loop = EventLoop.new(control) { arrive if @under_way && !running? }
        ProgramExit.watch
      end

      def moved? = @moved

      def running? = @control.running? && !@control.ended?

      # The core has checked the command, and spelled its name out.
      def command(line, seconds, keep)
        name = line[/\A\S+/]
        return wait(seconds) if name == "wait" || (MOVES.include?(name) && (running? || missed_stop?))
        return pause.then { report } if name == "pause"
        return report if @control.ended?
        return while_paused { ask(line, seconds, keep) }.then { report } if running?
        return move(line, seconds) if MOVES.include?(name)

        ask(line, seconds, keep)
        report(whole: SELECTIONS.include?(name))
      end

      def track(params)
        return report if @control.ended? || missed_stop?

        tracker = Tracker.new(params, @control.notes)
        end_tracking
        @tracker = tracker.tap { _1.start(@control.stop) }
        @control.on_load = tracker.method(:loaded)
        # A breakpoint on the same line would end the tracking at its first hit.
        @control.breakpoints.mute_at(tracker.file, tracker.line)
        return wait(params[:seconds]) if running?
        return move("continue", params[:seconds]) unless @event_loop.perform { tracker.sample_current_line }

        @control.notes << "`until` holds already, so the program has not moved."
        end_tracking
        report
      end

      def pause
        return unless running?

        pause = Pause.new
        @event_loop.up_to(PAUSE_SECONDS) do |elapsed|
          pause.insist(elapsed) if running?
          !running?
        end
        pause.cancel
        @control.notes << "It could not be paused: it is in native code or a signal handler." if running?
      end

      # As the debugger does at a stop, but with a deadline on `inspect`.
      def show_stop
        return unless @control.stop

        ask("whereami", 1, false)
        @control.transcript.pass_on
      end

      def withdraw
        end_tracking
        @tap&.stop
      end

      # `whole` is false after a command that leaves the stop as it was.
      def report(whole: true)
        arrive if @under_way && !running?
        { state: state(whole), output: @control.transcript.take, program_output: @tap&.take || "",
          notes: @control.notes.slice!(0..), tracked: take_samples }.tap { Probe::Describer.note_environment }
      end

      private

      def move(line, seconds)
        @before = @event_loop.perform { StopReport.new(@control).seen }
        resume(line)
        wait(seconds)
      end

      def resume(line)
        @tap&.start
        @under_way = @moved = true
        @unreported = false
        @control.command(line)
      end

      def ask(line, seconds, keep)
        @control.patience = seconds
        @control.breakpoints.noting_changes(keep) do
          @control.command(line)
          @event_loop.await(@control.stop.thread, false) { !@control.busy? } if @control.busy?
        end
        @moved = true if SELECTIONS.include?(line[/\A\S+/])
      end

      # The debugger takes commands only at a stop.
      def while_paused
        raise Probe::Refusal, "The program is running under `track`. Use `wait` or `pause`." if @tracker

        pause
        return unless @control.stop

        yield
        resume("continue") if @control.stop&.reason == "pause"
      end

      def wait(seconds)
        @event_loop.up_to(seconds) { (!running? && !@control.busy?) || @event_loop.interrupted? }
        # Nobody will read this reply, so what there is to report is kept for the next.
        raise Probe::Refusal, "interrupted" if @event_loop.interrupted?

        report
      end

      def missed_stop?
        return false unless @unreported && @control.stop

        @control.notes << "The program had stopped since the last report, so it was not resumed."
      end

      def arrive
        return if @control.busy?

        @under_way = false
        @unreported = true
        @event_loop.perform { @tracker.sample_loop_end } if @tracker && @control.ended?
        withdraw
      end

      def end_tracking
        return unless @tracker

        @tracker.unhook
        @control.breakpoints.unmute
        @finished_tracker = @tracker
        @tracker = @control.on_load = nil
      end

      def take_samples
        (@tracker || @finished_tracker)&.to_h.tap { @finished_tracker = nil }
      end

      def state(whole)
        return { exited: { **ProgramExit.to_h, breakpoints: @control.breakpoints.descriptions } } if @control.ended?
        return "running" if running?
        return "unchanged" unless whole || @unreported

        before = @before
        @before = @unreported = nil
        stop = @event_loop.perform { StopReport.new(@control).stop(before, @shown ||= []) }
        stop ? { stopped: stop } : "running"
      end
    end
  end
end
