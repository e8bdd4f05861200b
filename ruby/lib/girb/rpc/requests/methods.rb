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
          own = listing(lookup_class(value))
          # Asked about a class, people mean what its instances can do as well.
          of_instances = Module === value ? listing(value) : []
          { class: Module === value ? Reflection.name_of(value) : Reflection.class_name(value),
            methods: own, instance_methods: of_instances }
        end

        def describe(method)
          { name: method.name, owner: Reflection.name_of(method.owner), singleton: method.owner.singleton_class?,
            parameters: method.parameters.map { |kind, name| [kind, name] } }
        end

        # The method, and then each that a prepended one reaches by `super`. girb's own hooks are left out.
        def layers(method, prepended)
          layers = [method]
          layers << layers.last.super_method while prepended.key?(layers.last.owner) && layers.last.super_method
          layers.reject { Paths.console?(_1.source_location&.first.to_s) }.then { _1.empty? ? [method] : _1 }
        end

        # The modules among its ancestors that were prepended to another.
        def prepended_in(mod)
          ancestors = Module.instance_method(:ancestors)
          fronts = ancestors.bind_call(mod).flat_map { |one| ancestors.bind_call(one).take_while { !one.equal?(_1) } }
          fronts.each_with_object({}.compare_by_identity) { |front, found| found[front] = true }
        end

        def lookup_class(value)
          has_own = Module === value || !Reflection.kernel(value, :singleton_methods).empty?
          Reflection.kernel(value, has_own ? :singleton_class : :class)
        end

        private

        def listing(mod)
          prepended = prepended_in(mod)
          public_methods_of(mod).flat_map do |method|
            chain = layers(method, prepended)
            [describe(chain.first), *chain.each_cons(2).map { |front, behind| describe_behind(front, behind) }]
          end
        end

        def describe_behind(front, method)
          file, line = method.source_location
          location = file && { file: Paths.absolute(file), line: line }
          { **describe(method), behind: { owner: Reflection.name_of(front.owner), location: location } }
        end

        def public_methods_of(mod)
          finder = Module.instance_method(:instance_method)
          Module.instance_method(:public_instance_methods).bind_call(mod).map { finder.bind_call(mod, _1) }
        end
      end
    end
  end
end
