# frozen_string_literal: true

# Checks what observer.rb logged against the signatures: ruby checker.rb LOG SIGNATURES

require "rbs"
require "rbs/test"

# rbs/test's own rules, for values of which only the classes are left.
class ShapeCheck < RBS::Test::TypeCheck
  # `ancestors` has the ancestors of a value that is a class or a module.
  Seen = Class.new(Struct.new(:classes, :ancestors)) { def inspect = classes.first }
  UNKNOWN = Object.new

  def self.rebuild(shape)
    case shape
    in [:array, items] then items.map { rebuild(_1) }
    in [:hash, pairs] then pairs.to_h { |pair| pair.map { rebuild(_1) } }
    in [:object, classes, ancestors] then Seen.new(classes, ancestors)
    in [:unknown] then UNKNOWN
    else shape
    end
  end

  def value(value, type)
    return true if UNKNOWN.equal?(value)
    return super unless Seen === value

    case type
    when RBS::Types::ClassInstance then value.classes.include?(type.name.relative!.to_s)
    when RBS::Types::ClassSingleton then Array(value.ancestors).include?(type.name.relative!.to_s)
    when RBS::Types::Proc then value.classes.include?("Proc")
    when RBS::Types::Bases::Self, RBS::Types::Interface then true
    else super
    end
  end
end

# Finds the signatures that the log contradicts.
class Checker
  # Below this share of the signatures, the scenarios cannot have run properly.
  FLOOR = 0.6

  def initialize(folder)
    loader = RBS::EnvironmentLoader.new.tap { _1.add(path: Pathname(folder)) }
    environment = RBS::Environment.from_loader(loader).resolve_type_names
    builder = RBS::DefinitionBuilder.new(env: environment)
    @check = ShapeCheck.new(self_class: Object, builder: builder, sample_size: nil, unchecked_classes: [])
    @members = {}
    environment.declarations.select { _1.location.buffer.name.to_s.start_with?(folder) }.each { index(_1, nil) }
    @parameters = {}
    @exercised = {}
  end

  def faults(facts)
    definitions, values = facts.partition { _1.first == :definition }
    found = (definitions + values).filter_map do |role, key, detail|
      member = @members[key.first(3)]
      problem = member && send(role, member, key, detail)
      "#{member.location.buffer.name}:#{member.location.start_line}: #{key[2]} #{problem}" if problem
    end
    found.uniq
  end

  def summary = "#{@exercised.size} of #{@members.size} signatures were checked against values."

  def enough? = @exercised.size >= @members.size * FLOOR

  private

  def index(member, owner)
    case member
    when RBS::AST::Declarations::Class, RBS::AST::Declarations::Module
      member.members.each { index(_1, member.name.relative!.to_s) }
    when RBS::AST::Declarations::Constant then @members[[owner, :constant, member.name.name]] = member
    when RBS::AST::Members::MethodDefinition, RBS::AST::Members::Attribute
      @members[[owner, member.kind, member.name]] = member
    end
  end

  def definition(member, key, (parameters, instructions))
    return "is a method and no attribute" unless member.respond_to?(:overloads)

    @parameters[key] = parameters
    # `...` passes on whatever the library's method takes.
    return if parameters.include?(%i[block &]) && parameters.include?(%i[rest *])

    type = member.overloads.first.method_type
    return "takes #{parameters.inspect}" unless outline(parameters) == declared_outline(type.type)

    block_problem(type.block, instructions, parameters.assoc(:block))
  end

  def block_problem(declared, instructions, parameter)
    return "takes a block" if !declared && (parameter || instructions.include?(:invokeblock))

    "takes no block" if declared && !parameter && instructions.empty?
  end

  def outline(parameters)
    kinds = parameters.map { |kind, name| %i[key keyreq].include?(kind) ? "#{kind} #{name}" : kind.name }
    kinds.sort - ["block"]
  end

  def declared_outline(function)
    [*(function.required_positionals + function.trailing_positionals).map { "req" },
     *function.optional_positionals.map { "opt" }, *function.rest_positionals&.then { "rest" },
     *function.required_keywords.keys.map { "keyreq #{_1}" }, *function.optional_keywords.keys.map { "key #{_1}" },
     *function.rest_keywords&.then { "keyrest" }].sort
  end

  def argument(member, key, shape)
    parameters = @parameters[key.first(3)] or return
    kind, name = parameters[key.last]
    function = member.overloads.first.method_type.type
    values, parameter = declared(function, kind, name, key.last, ShapeCheck.rebuild(shape))
    values.filter_map { mismatch(key, "got #{name} =", _1, parameter.type) }.first if parameter
  end

  def declared(function, kind, name, index, value)
    case kind
    when :req, :opt then [[value], (function.required_positionals + function.optional_positionals)[index]]
    when :rest then [value, function.rest_positionals]
    when :keyrest then [value.values, function.rest_keywords]
    else [[value], function.required_keywords[name] || function.optional_keywords[name]]
    end
  end

  def result(member, key, shape)
    return unless member.respond_to?(:overloads)

    mismatch(key, "returned", ShapeCheck.rebuild(shape), member.overloads.first.method_type.type.return_type)
  end

  def attribute(member, key, shape)
    mismatch(key, "was", ShapeCheck.rebuild(shape), member.type) if member.respond_to?(:type)
  end
  alias constant attribute

  def mismatch(key, verb, value, type)
    @exercised[key.first(3)] = true
    "#{verb} #{value.inspect[0, 120]}, which is no #{type}" unless @check.value(value, type)
  end
end

log, folder = ARGV
facts = File.readlines(log, chomp: true).uniq.map { Marshal.load(_1.unpack1("m0")) } # rubocop:disable Security/MarshalLoad
checker = Checker.new(folder)
faults = checker.faults(facts)
puts faults, checker.summary
abort "That is too few. Did the scenarios run?" unless checker.enough?
exit faults.empty?
