# frozen_string_literal: true

# Loaded into each Ruby of a scenario by bin/signatures. It logs what girb's methods take and return, for checker.rb.
#
# The hooks of rbs/test would load gems into the program and add frames, and the probe depends on both being as
# they are. So this only watches, and describes each value by its classes.
module SignatureObserver
  LOG = "#{__dir__}/observed".freeze
  WRITE = File.method(:write)
  SOURCE = %r{/(?:probe-[^/]+|ruby/lib)/girb[/.]|\A\(girb-probe\)}
  CALLS_OF_EACH = 50
  ITEMS = 8
  KERNEL = %i[class instance_variables instance_variable_get].to_h { [_1, Kernel.instance_method(_1)] }.freeze
  NAME = Module.instance_method(:name)
  ANCESTORS = Module.instance_method(:ancestors)

  # For Module.
  module Definitions
    def method_added(name)
      SignatureObserver.defined(self, :instance, name)
      super
    end

    def singleton_method_added(name)
      SignatureObserver.defined(self, :singleton, name)
      super
    end
  end

  # One method of girb's.
  class Watched
    def initialize(owner, key, method)
      @owner = owner
      @key = key
      @parameters = method.parameters
      code = RubyVM::InstructionSequence.of(method).to_a
      @first_line, _, @last_line = code[4][:code_location]
      @calls = 0
      SignatureObserver.log(:definition, key, [@parameters, code.flatten.intersection(%i[invokeblock invokesuper])])
      TracePoint.new(:call, :return) { observe(_1) if (@calls += 1) <= CALLS_OF_EACH * 2 }.enable(target: method)
    end

    private

    def observe(event)
      return arguments(event.binding) if event.event == :call

      # A method that an exception leaves also seems to return nil, but not from its last line.
      unclear = NilClass === event.return_value && (event.lineno != @last_line || @first_line == @last_line)
      SignatureObserver.log_value(:result, @key, event.return_value) unless unclear
      SignatureObserver.log_state(@owner, @key, event.self)
    end

    def arguments(binding)
      @parameters.each_with_index do |(kind, name), index|
        next if kind == :block || !name&.match?(/\A\w+\z/)

        SignatureObserver.log_value(:argument, [*@key, index], binding.local_variable_get(name))
      end
    end
  end

  @logged = {}
  @owners = {}.compare_by_identity

  class << self
    def defined(owner, kind, name)
      return unless (owner_name = name_of(owner))&.match?(/\A(?:Girb\b|Binding\z)/)

      method = (kind == :singleton ? owner.singleton_class : owner).instance_method(name)
      is_def = RubyVM::InstructionSequence.of(method)&.then { _1.label == name.name && SOURCE.match?(_1.path) }
      Watched.new(owner, [owner_name, kind, name], method) if is_def
    end

    # For what girb has preloaded ahead of this file.
    def catch_up(owner)
      { instance: owner, singleton: owner.singleton_class }.each do |kind, holder|
        (holder.instance_methods(false) + holder.private_instance_methods(false)).each { defined(owner, kind, _1) }
      end
      inner = owner.constants(false).reject { owner.autoload?(_1) }.map { owner.const_get(_1, false) }.grep(Module)
      inner.select { NAME.bind_call(_1)&.start_with?("#{NAME.bind_call(owner)}::") }.each { catch_up(_1) }
    end

    def log(*fact)
      line = [Marshal.dump(fact)].pack("m0")
      @logged[line] ||= WRITE.call(LOG, "#{line}\n", mode: "a")
    end

    def log_value(role, key, value) = log(role, key, shape(value, 4))

    def log_state(owner, key, receiver)
      KERNEL[:instance_variables].bind_call(receiver).each do |variable|
        name = variable[1..].to_sym
        next unless (key[1] == :singleton ? owner.singleton_class : owner).method_defined?(name, false)

        log_attribute([*key.first(2), name], KERNEL[:instance_variable_get].bind_call(receiver, variable))
      end
      @owners[owner] ||= owner.constants(false).reject { owner.autoload?(_1) }.each do |name|
        log_value(:constant, [key.first, :constant, name], owner.const_get(name, false))
      end
    end

    private

    # One that is nil may only be unset so far.
    def log_attribute(key, value)
      log_value(:attribute, key, value) unless NilClass === value
    end

    # An injected probe is inside a namespace of its own.
    def name_of(owner) = NAME.bind_call(owner)&.sub(/\A(?:#<Module:\w+>|GirbProbe_\h+)::/, "")

    # Rails gives a class a hundred modules, which no signature names.
    def names(owner)
      ancestors = ANCESTORS.bind_call(owner)
      named = ancestors.select { Class === _1 || Enumerable.equal?(_1) || name_of(_1)&.start_with?("Girb::") }
      named.filter_map { name_of(_1) }
    end

    def shape(value, depth)
      case value
      when nil, true, false, Symbol then value
      when Array, Hash then depth.zero? ? [:unknown] : collection(value, depth - 1)
      else object(value)
      end
    end

    def collection(value, depth)
      return [:array, Array.instance_method(:first).bind_call(value, ITEMS).map { shape(_1, depth) }] if Array === value

      pairs = Hash.instance_method(:to_a).bind_call(value).first(ITEMS)
      [:hash, pairs.map { |pair| pair.map { shape(_1, depth) } }]
    end

    def object(value)
      classes = names(KERNEL[:class].bind_call(value))
      if Struct === value && classes.first.start_with?("Girb::")
        value.each_pair { |name, member| log_attribute([classes.first, :instance, name], member) }
      end
      [:object, classes, (names(value) if Module === value)]
    end
  end

  catch_up(Girb) if Object.const_defined?(:Girb)
  Module.prepend(Definitions)
end
