# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Prepended to the gem's method breakpoints, which would stay with a class that Rails has since replaced.
      module Reloading
        @followed = []
        @trace = TracePoint.new(:end) { check_all }

        class << self
          def follow(breakpoint)
            @followed |= [breakpoint]
            @trace.enable unless @trace.enabled?
          end

          private

          def check_all
            @followed = @followed.reject(&:deleted?).each(&:girb_follow_class)
            @trace.disable if @followed.empty?
          end
        end

        def try_enable(...)
          super
        ensure
          @girb_class_name ||= Probe::Reflection::MODULE_NAME.bind_call(@klass) if Module === @klass
          Reloading.follow(self) if @girb_class_name
        end

        # Moves to the method that now has the name, if that is another.
        def girb_follow_class
          # The gem gives up a duplicate by disabling it.
          return if @method && !enabled?

          owner = WhenDefined.find(@girb_class_name)
          method = @sig_op == "." ? owner&.method(@sig_method_name) : owner&.instance_method(@sig_method_name)
          return if method.nil? || (owner.equal?(@klass) && method == @method)

          @tp.disable
          @klass = owner
          @cond_class = nil
          try_enable(added: true)
        rescue NameError
          # A later file may define it.
          nil
        end
      end
    end
  end
end
