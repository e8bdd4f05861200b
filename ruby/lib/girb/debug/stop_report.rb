# frozen_string_literal: true

module Girb
  module Debugger
    # Describes a stop. This calls `inspect`, so it runs on the stopped thread.
    class StopReport
      MAX_VARIABLES = 40
      MAX_FRAMES = 200
      # The project's frames whose locals go with a question.
      MAX_FRAMES_WITH_LOCALS = 8
      VALUE_BYTES = 200
      CALLER_VALUE_BYTES = 100
      # A longer value is only named when a later stop would show it again.
      REPEATED_BYTES = 60
      REMEMBERED_VALUES = 200

      # `place` tells one method from another.
      Seen = Struct.new(:place, :variables)

      def initialize(control)
        @control = control
        @stop = control.stop
        @describer = Probe::Describer.new
      end

      def seen
        binding = @stop.binding
        values = { **Probe::Snapshot.locals_of(binding), **Probe::Reflection.instance_variables_of(binding.receiver) }
        # A block counts as its method, whose variables it shares.
        place = [@stop.thread, @stop.frame&.file, @stop.frame&.label&.sub(/\A(?:block|rescue|ensure).* in /, "")]
        Seen.new(place, @describer.variables(values.first(MAX_VARIABLES), VALUE_BYTES))
      end

      # With the variables that differ from `before`, or with all of them in another method.
      # `shown` holds the long ones of earlier stops, and is added to.
      def stop(before, shown)
        now = seen
        same_place = before&.place == now.place
        variables = same_place ? now.variables - before.variables : now.variables
        repeated = before && !same_place ? variables & shown : []
        remember(variables, shown)
        { **heading, frame: @stop.frame && frame(@stop.frame), frame_index: @stop.frame_index,
                     variables: variables - repeated, only_changes: same_place, as_before: repeated.map { _1[:name] } }
      end

      def overview
        { **heading, frames: frames, frame_index: @stop.frame_index,
                     threads: @control.threads.first(50).map { thread(_1) },
                     breakpoints: @control.breakpoints.descriptions }
      end

      private

      def remember(variables, shown)
        names = variables.map { _1[:name] }
        others = shown.reject { names.include?(_1[:name]) }
        shown.replace((others + variables.select { _1[:text].bytesize > REPEATED_BYTES }).last(REMEMBERED_VALUES))
      end

      def heading
        { reason: @stop.reason, pid: Original::Process.pid, thread: thread_name(@stop.thread),
          thread_count: @control.threads.size, error: @stop.exception && Probe::Errors.describe(@stop.exception) }
      end

      def frames
        foreign = Paths.foreign
        room = MAX_FRAMES_WITH_LOCALS
        @stop.frames.first(MAX_FRAMES).each_with_index.map do |frame, index|
          # The selected frame's variables are in the snapshot.
          wanted = frame.binding && index != @stop.frame_index && !frame.file.start_with?(*foreign)
          locals = wanted && (room -= 1) >= 0 ? Probe::Snapshot.locals_of(frame.binding).first(12) : []
          { **frame(frame), locals: @describer.variables(locals, CALLER_VALUE_BYTES) }
        end
      end

      def frame(frame) = { file: frame.file, line: frame.line, label: frame.label }

      def thread(thread)
        places = thread.backtrace_locations(0, 40) || []
        place = places.find { _1.path && Adapter.program_path?(_1.path) }
        { name: thread_name(thread), location: place && { file: place.absolute_path || place.path, line: place.lineno },
          waits_to_stop: @control.threads_waiting_to_stop.include?(thread) }
      end

      def thread_name(thread)
        "##{@control.threads.index(thread)} #{thread.name || ("main" if thread == Original::Thread.main)}".strip
      end
    end
  end
end
