# frozen_string_literal: true

require_relative "../inspect/implicit_parameters"
require_relative "history"
require_relative "../paths"

module Girb
  # Remembers the exception that reached the user, and the frames that it came from.
  class Raises
    # A power of two. An exception is found as long as fewer than this many were raised after it.
    RING_SIZE = 64
    # Only so many raises of one input get a closer look, so that raise-heavy code stays fast.
    CLOSER_LOOKS = 24
    # Taking a binding costs as much as the raise, so a line that has raised this often is passed over.
    HOT_LINE_RAISES = 1000
    # How many returns to wait through for the project's frame, in case a library rescued the exception.
    MAX_RETURNS = 500
    MAX_LOCALS = 100
    SAME = BasicObject.instance_method(:equal?)
    # `_` is reported as the last value, and `_1` with the implicit parameters. The rest are Pry's and girb's own.
    HIDDEN_LOCALS = /\A(?:(?:_[\d_]?|_(?:in|out|ex|file|dir)_|pry_instance)\z|__girb)/

    # `locals` are the values as they were, since an `ensure` may change the binding. Without them the
    # binding is read, and without a `location` it is asked for its own.
    Frame = Struct.new(:binding, :locals, :location)
    # `frames` maps the exception and its causes to their frames, innermost first.
    Failure = Struct.new(:exception, :frames, :input_number)

    class << self
      attr_accessor :last_failure

      def watch(&evaluation)
        raises = new
        value = raises.watch(&evaluation)
        raises = nil
        value
      ensure
        @unreported = raises
      end

      def escaped(exception)
        frames = {}.compare_by_identity
        causes_of(exception).each { |error| frames[error] = @unreported&.frames_of(error) || [] }
        @unreported = nil
        @last_failure = Failure.new(exception, frames, History.last_number)
      end

      # The exception itself comes first.
      def causes_of(exception)
        cause = Exception.instance_method(:cause)
        Enumerator.produce(exception) { cause.bind_call(_1) || raise(StopIteration) }.take(5)
      end
    end

    def initialize
      @exceptions = Array.new(RING_SIZE)
      @bindings = Array.new(RING_SIZE)
      @count = 0
      @closer = {}.compare_by_identity
    end

    def watch(&evaluation)
      raises_by_line = Hash.new(0)
      trace = TracePoint.new(:raise) do |event|
        next if (raises_by_line[event.lineno] += 1) > HOT_LINE_RAISES

        slot = (@count += 1) & (RING_SIZE - 1)
        @exceptions[slot] = event.raised_exception
        @bindings[slot] = event.binding
        look_closer(@exceptions[slot], @bindings[slot], event.path) if @count <= CLOSER_LOOKS
      end
      trace.enable(target_thread: Original.thread)
      evaluation.call
    ensure
      trace&.disable
      @unwinding&.disable
    end

    def frames_of(exception)
      return @closer[exception] if @closer.key?(exception)

      # The oldest entry is the raise itself. Later ones raised it again.
      slots = (1..RING_SIZE).map { (@count + _1) & (RING_SIZE - 1) }
      slot = slots.find { SAME.bind_call(exception, @exceptions[_1]) }
      slot && @bindings[slot] ? [Frame.new(@bindings[slot], nil)] : []
    end

    private

    def look_closer(exception, binding, path)
      return if binding.nil? || @closer.key?(exception)

      frames = @closer[exception] = [frame_of(binding)]
      return if project_path?(path)

      stack = caller_locations(1, 100)
      call = stack.find { project_path?(_1.path) }
      return unless call

      # A method written in C is listed at its caller's line, so any label there may be the frame's.
      labels = stack.select { _1.path == call.path && _1.lineno == call.lineno }.map(&:label)
      follow_unwinding(call, labels, frames)
    end

    # Ruby gives no binding of a caller, except in the event that fires as the exception leaves it.
    def follow_unwinding(call, labels, frames)
      @unwinding&.disable
      returns = 0
      @unwinding = TracePoint.new(:return, :b_return) do |event|
        found = event.path == call.path && labels.include?(caller_locations(1, 1).first.label)
        frames << Frame.new(event.binding, nil, [call.path, call.lineno]) if found
        event.disable if found || (returns += 1) > MAX_RETURNS
      end
      @unwinding.enable(target_thread: Original.thread)
    end

    def frame_of(binding)
      names = binding.local_variables.grep_v(HIDDEN_LOCALS).first(MAX_LOCALS)
      Frame.new(binding, { **ImplicitParameters.of(binding), **names.to_h { [_1, binding.local_variable_get(_1)] } })
    end

    def project_path?(path)
      @foreign_paths ||= Paths.foreign
      !path.nil? && !path.start_with?(*@foreign_paths)
    end
  end
end
