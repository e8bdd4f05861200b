# frozen_string_literal: true

module Girb
  module Debugger
    # Answers the core's requests from the debugger's session thread.
    class Driver
      # These run none of the program's code themselves, so they need no other thread.
      DIRECT = %w[drive track end_turn surroundings inputs read_files list_files].freeze
      # These must change nothing, so the other threads stay stopped however long they take.
      PASSIVE = %w[snapshot overview typed variable_classes].freeze

      Probe.handle("drive") do |params, scope|
        scope.driver.execution.command(*params.values_at(:command, :seconds, :keep))
      end
      Probe.handle("track") { |params, scope| scope.driver.execution.track(params) }
      Probe.handle("end_turn") { |_, scope| scope.driver.end_turn }
      Probe.handle("overview") { |_, scope| scope.driver.overview }

      attr_reader :execution

      def initialize(control, tap)
        @control = control
        @execution = ExecutionControl.new(control, tap)
        @event_loop = @execution.event_loop
      end

      # The block tells whether the request has been interrupted.
      def respond(request, &interruption)
        @event_loop.interruption = interruption
        scope = current_scope
        return Probe.respond(request, scope) if DIRECT.include?(request[:method])

        response = @event_loop.perform(alone: PASSIVE.include?(request[:method])) { Probe.respond(request, scope) }
        return Probe.refuse(request, "The thread ended before it could answer.") unless response

        explain_top_level(response[:result]) unless scope.location
        response
      end

      # As `IO.select`, for reading. A running program's events are handled meanwhile.
      def select(streams, seconds)
        return Original::IO.select(streams, nil, nil, seconds) unless @execution.running?

        ready = nil
        @event_loop.up_to(seconds || Float::INFINITY) { ready = Original::IO.select(streams, nil, nil, 0) }
        ready
      end

      def end_turn
        @control.breakpoints.remove_temporary
        nil
      end

      # Takes girb out of a program that may go on running.
      def finish
        @event_loop.interruption = nil
        @event_loop.perform { Probe::OnRails::WatchedEvaluation.abandon } if Probe::OnRails::WatchedEvaluation.held?
        @execution.withdraw
        @event_loop.finish
      end

      def overview = (StopReport.new(@control).overview if @control.stop)

      private

      def current_scope
        stop = @control.stop
        return Probe::Scope.new(binding: @top_level ||= TOPLEVEL_BINDING.dup, driver: self) unless stop

        frame = stop.frame
        Probe::Scope.new(binding: stop.binding, location: frame && [frame.file, frame.line], driver: self)
      end

      def explain_top_level(result)
        error = result[:error] if Hash === result
        return unless Hash === error && error[:class] == "NameError"

        error[:message] += " (The program #{@control.ended? ? "has ended" : "is running"}, so this ran at top level.)"
      end
    end
  end
end
