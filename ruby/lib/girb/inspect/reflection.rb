# frozen_string_literal: true

module Girb
  module Probe
    # Asks about an object without running any of its own code, so it works on a BasicObject or a proxy.
    module Reflection
      KERNEL = %i[
        class frozen? instance_variable_get instance_variable_set instance_variables method remove_instance_variable
        singleton_class singleton_methods
      ].to_h { [_1, Kernel.instance_method(_1)] }.freeze
      MODULE_NAME = Module.instance_method(:name)
      MODULE_TO_S = Module.instance_method(:to_s)

      class << self
        def kernel(object, name, ...)
          KERNEL.fetch(name).bind_call(object, ...)
        end

        def class_of(object)
          kernel(object, :class)
        end

        def name_of(mod)
          MODULE_NAME.bind_call(mod) || MODULE_TO_S.bind_call(mod)
        end

        def class_name(object)
          name_of(class_of(object))
        end

        def ancestor_names(object)
          Module.instance_method(:ancestors).bind_call(class_of(object)).filter_map { MODULE_NAME.bind_call(_1) }
        end

        def instance_variables_of(object)
          kernel(object, :instance_variables).to_h { [_1, kernel(object, :instance_variable_get, _1)] }
        end

        # The module whose `inspect` the object would use, or nil if it has none.
        def inspect_owner(object)
          return unless Module.instance_method(:method_defined?).bind_call(class_of(object), :inspect)

          kernel(object, :method, :inspect).owner
        rescue NameError
          nil
        end
      end
    end
  end
end
