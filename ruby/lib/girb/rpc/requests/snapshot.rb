# frozen_string_literal: true

module Girb
  module Probe
    # The state that goes with a question. Taking it changes nothing.
    class Snapshot
      MAX_VARIABLES = 60
      VALUE_BYTES = 300
      RECENT_INPUTS = 10

      Probe.handle("snapshot") { |_, scope| new(scope).to_h }
      Probe.handle("surroundings") { |_, scope| surroundings(scope) }
      Probe.handle("variable_classes") { |params, scope| variable_classes(scope.binding, params[:at_raise]) }

      class << self
        def surroundings(scope)
          gems = defined?(::Gem) ? ::Gem.loaded_specs.values : []
          default_gems = gems.select(&:default_gem?).to_h { [_1.name, ::RbConfig::CONFIG["rubylibdir"]] }
          { ruby_version: RUBY_VERSION, cwd: Paths.current, started_in: Paths.start, root: Paths.rails_root,
            library_roots: Paths.library_roots, gem_roots: gems.map(&:full_gem_path), default_gems: default_gems,
            rails: OnRails.surroundings, stopped: !scope.location.nil?, debugger: !scope.driver.nil? }
        end

        # Lets the guard tell `hash.delete` from `record.delete`.
        def variable_classes(binding, at_raise)
          binding = Evaluation.binding_at_raise if at_raise
          receiver = binding.receiver
          values = { self: receiver, **locals_of(binding), **Reflection.instance_variables_of(receiver) }
          values.transform_values { Reflection.ancestor_names(_1) }
        end

        def locals_of(binding)
          named = binding.local_variables.grep_v(Raises::HIDDEN_LOCALS).to_h { [_1, binding.local_variable_get(_1)] }
          ImplicitParameters.of(binding).merge(named)
        end
      end

      def initialize(scope)
        @scope = scope
        @describer = Describer.new
      end

      def to_h
        file, line = @scope.location
        # The failure comes first, as the time for custom `inspect` methods is shared.
        { failure: failure, location: file && { file: Paths.absolute(file), line: line },
          **state_of(@scope.binding, nil),
          last_value: (@describer.describe(@scope.last_value, VALUE_BYTES) unless NilClass === @scope.last_value),
          rails: OnRails::CurrentWork.describe(@scope, @describer),
          inputs: Inputs.typed.last(RECENT_INPUTS).map(&:to_h) }
      end

      private

      def state_of(binding, locals)
        { receiver: @describer.describe(binding.receiver, VALUE_BYTES),
          locals: unreadable(binding) + variables(locals || Snapshot.locals_of(binding)),
          instance_variables: variables(OnRails::Descriptions.own_variables(binding.receiver)) }
      end

      def unreadable(binding)
        return [] unless ImplicitParameters.hides_it?(binding)

        [{ name: :it, class: "", text: "(#{ImplicitParameters::UNREADABLE})" }]
      end

      # Past the limit only names are sent, so that the model still knows what it can look up.
      def variables(values)
        @describer.variables(values.first(MAX_VARIABLES), VALUE_BYTES) +
          values.keys.drop(MAX_VARIABLES).first(200).map { { name: _1, class: "", text: "…" } }
      end

      def failure
        failure = Raises.last_failure
        return unless failure

        errors = failure.frames.map do |error, frames|
          { **Errors.describe(error), frames: frames.map { frame(_1) } }
        end
        { input_number: failure.input_number, errors: errors }
      end

      def frame(frame)
        file, line = frame.location || frame.binding.source_location
        { location: { file: file, line: line }, exact: !frame.locals.nil?, **state_of(frame.binding, frame.locals) }
      end
    end
  end
end
