# frozen_string_literal: true

module Girb
  # Runs a block once a class exists, so that girb and the libraries it extends load in either order.
  module WhenDefined
    MODULE_NAME = Module.instance_method(:name)
    @waiting = {}
    @trace = TracePoint.new(:end) do |event|
      blocks = @waiting.delete(MODULE_NAME.bind_call(event.self))
      next unless blocks

      event.disable if @waiting.empty?
      blocks.each { _1.call(event.self) }
    end

    def self.call(name, &block)
      loaded = find(name)
      return block.call(loaded) if loaded

      (@waiting[name] ||= []) << block
      @trace.enable unless @trace.enabled?
    end

    # Whether the class is loaded, and has the methods.
    def self.has?(name, *methods)
      owner = find(name)
      !owner.nil? && methods.all? { owner.method_defined?(_1) || owner.private_method_defined?(_1) }
    end

    # Unlike `const_get`, this never sets off an autoload.
    def self.find(name)
      name.split("::").reduce(Object) do |scope, part|
        break unless scope.const_defined?(part, false) && !scope.autoload?(part)

        scope.const_get(part, false)
      end
    end
  end
end
