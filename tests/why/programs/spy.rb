# frozen_string_literal: true

# Redefines nearly every method of Ruby's own classes, and prints each that the recorder calls.

OPERATORS = { Integer => %i[+ - * / % & | < <= > >= ==], Array => %i[<< [] []= size] }.freeze
# These run in the place of error_highlight.
STAND_INS = %r{recorder/(highlight|rewritings)\.rb}
# These look at their caller, or Ruby itself calls them whenever it compiles.
UNWRAPPED = %i[
  binding block_given? local_variables eval instance_eval class_eval module_eval caller caller_locations lambda proc
  __method__ __dir__ __callee__ require_relative private public protected module_function using refine raise initialize
  method_missing respond_to? attr_reader attr_writer attr_accessor attr define_method nesting last_match
  =~ match gsub gsub! sub sub! scan === slice [] grep index object_id __id__ __send__ ruby2_keywords
].freeze
CALLER = Kernel.method(:caller_locations).to_proc

# Its own calls are not noted.
module Spy
  class << self
    attr_accessor :is_busy

    def note(name)
      self.is_busy = true
      path = CALLER.call(2, 1)&.first&.path.to_s
      STDOUT.puts "the recorder called #{name}" if path.include?("girb/recorder") && !path.match?(STAND_INS)
    ensure
      self.is_busy = false
    end
  end
end

Spy.is_busy = true
types = [Array, Comparable, Enumerable, Exception, Float, Hash, Integer, Kernel, Method, Module, Mutex, NilClass, Range,
         String, Struct, Symbol, Thread, Time, TracePoint, BasicObject]
types += [Fiber, File, GC, IO, Process, Thread].map(&:singleton_class)
types.each do |type|
  (type.public_instance_methods(false) - UNWRAPPED - OPERATORS.fetch(type, [])).each do |name|
    next if type == BasicObject && name == :!

    label = "#{type}##{name}"
    original = type.instance_method(name)
    spy = type.define_method(name) do |*arguments, &block|
      Spy.note(label) unless Spy.is_busy
      original.bind_call(self, *arguments, &block)
    end
    type.send(:ruby2_keywords, spy)
  end
end
Spy.is_busy = false
