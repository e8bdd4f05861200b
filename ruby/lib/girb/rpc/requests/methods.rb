# frozen_string_literal: true

module Girb
  module Probe
    # The public methods of a value. The core filters and formats them.
    module Methods
      Probe.handle("methods") do |params, scope|
        Evaluation.call(params, scope) { |value| call(value) }
      end

      class << self
        def call(value)
          own = public_methods_of(lookup_class(value)).map { describe(_1) }
          # Asked about a class, people mean what its instances can do as well.
          of_instances = Module === value ? public_methods_of(value).map { describe(_1) } : []
          { class: Module === value ? Reflection.name_of(value) : Reflection.class_name(value),
            methods: own, instance_methods: of_instances }
        end

        def describe(method)
          { name: method.name, owner: Reflection.name_of(method.owner), singleton: method.owner.singleton_class?,
            parameters: method.parameters.map { |kind, name| [kind, name] } }
        end

        private

        def lookup_class(value)
          has_own = Module === value || !Reflection.kernel(value, :singleton_methods).empty?
          Reflection.kernel(value, has_own ? :singleton_class : :class)
        end

        def public_methods_of(mod)
          finder = Module.instance_method(:instance_method)
          Module.instance_method(:public_instance_methods).bind_call(mod).map { finder.bind_call(mod, _1) }
        end
      end
    end
  end
end
