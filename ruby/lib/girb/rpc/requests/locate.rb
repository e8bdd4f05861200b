# frozen_string_literal: true

module Girb
  module Probe
    # Where a class or method is defined. The core reads the source from there.
    module Locate
      Probe.handle("locate") do |params, scope|
        variable = params[:maybe_variable] && scope.binding.local_variables.include?(params[:method].to_sym)
        params = params.merge(code: params[:method], method: nil) if variable
        Evaluation.call(params, scope) { |value| call(value, params[:method], params[:of_instances]) }
      end

      class << self
        def call(value, name, of_instances)
          return locate_named(OnRails::GeneratedMethods.holder(value, name), name, of_instances) if name

          case value
          when Method, UnboundMethod then locate_method(value)
          when Proc then place(value.source_location, "")
          else locate_module(Module === value ? value : Reflection.class_of(value))
          end
        end

        private

        def locate_named(value, name, of_instances) = locate_layers(find_method(value, name, of_instances), value)

        # `Class.method` is often written for an instance method, so that is the second guess.
        def find_method(value, name, of_instances)
          return Reflection.kernel(value, :method, name) unless Module === value
          return value.instance_method(name) if of_instances

          on_instances = value.method_defined?(name) || value.private_method_defined?(name)
          on_instances && !value.respond_to?(name, true) ? value.instance_method(name) : value.method(name)
        end

        def locate_layers(method, value)
          prepended = Methods.prepended_in(Method === method ? Methods.lookup_class(value) : value)
          first, *behind = Methods.layers(method, prepended).map do |layer|
            { **locate_method(layer), declared: OnRails::GeneratedMethods.declaration(layer, value) }
          end
          { **first, behind: behind }
        end

        def locate_method(method)
          { method: Methods.describe(method), **place(method.source_location, method.original_name.to_s) }
        end

        def locate_module(mod)
          name = Reflection::MODULE_NAME.bind_call(mod)
          methods = mod.instance_methods(false) + mod.private_instance_methods(false)
          files = methods.filter_map { mod.instance_method(_1).source_location&.first }.uniq
          location = Object.const_source_location(name) if name && !name.start_with?("#")
          { files: files.first(20).map { Paths.absolute(_1) }, **place(location, name.to_s.split("::").last.to_s) }
        end

        # IRB 1.6 gives typed code the path of the file that opened it, so the name must be there too.
        def place(location, name)
          file, line = location
          return {} unless file && line

          typed = History.entries.reverse.find { _1.covers?(file, line) && _1.code.b.include?(name.b.chomp("=")) }
          { location: { file: Paths.absolute(file), line: line }, typed: typed&.to_h }
        end
      end
    end
  end
end
