# frozen_string_literal: true

module Girb
  # Ruby's own classes and streams, as they were before the program ran. Tests stub their methods and
  # FakeFS swaps the constants, so girb would otherwise use up a mock's values, or be lied to.
  module Original
    STREAM_METHODS = %i[closed? fileno flush readpartial stat sync= to_io tty? wait_readable write].freeze

    # Passes on what was added to Ruby later, such as `Dir.tmpdir`.
    class Copy < Module
      def initialize(object, names)
        super()
        @object = object
        names.each { define_singleton_method(_1, &object.method(_1)) }
      end

      def const_missing(name) = @object.const_get(name)

      def respond_to_missing?(name, _private) = @object.respond_to?(name)

      def method_missing(name, ...) = @object.public_send(name, ...)
    end

    def self.copy(owner) = Copy.new(owner, owner.singleton_methods | (owner.methods & %i[=== new]))
    private_class_method :copy

    Dir = copy(::Dir)
    File = copy(::File)
    IO = copy(::IO)
    Process = copy(::Process)
    Thread = copy(::Thread)
    ENV = Copy.new(::ENV, %i[[] fetch key? to_h])
    STDIN = Copy.new(::STDIN, STREAM_METHODS)
    STDOUT = Copy.new(::STDOUT, STREAM_METHODS)
    STDERR = Copy.new(::STDERR, STREAM_METHODS)
    # For a subclass to call on itself.
    THREAD_START = ::Thread.method(:start).unbind

    class << self
      def now = Process.clock_gettime(::Process::CLOCK_MONOTONIC)

      def thread = Thread.current

      def flush_output = [STDOUT, STDERR].reject(&:closed?).each(&:flush)
    end
  end
end
