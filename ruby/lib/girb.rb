# frozen_string_literal: true

# `girb exec` brings a copy of this library, and a bundle may hold another. The first one loaded stays.
first, = Object.const_source_location("Girb::VERSION") if defined?(Girb.configure)
if first && !File.identical?(first, "#{__dir__}/girb/version.rb")
  version = File.read("#{__dir__}/girb/version.rb")[/VERSION = "(.+)"/, 1]
  unless version == Girb::VERSION
    STDERR.write("girb: version #{Girb::VERSION} is already loaded from #{File.dirname(first, 2)}, " \
                 "so version #{version} in #{__dir__} is not loaded.\n")
  end
  return
end

require_relative "girb/version"
require_relative "girb/original"
require_relative "girb/paths"
require_relative "girb/api/configuration"
require_relative "girb/when_defined"

# A debugging assistant for Ruby. Requiring it only arranges for the rest to load once a console opens.
module Girb
  class Error < StandardError; end
  class ConfigurationError < Error; end
  class ApiError < Error; end

  autoload :AskKey, "#{__dir__}/girb/console/ask_key"
  autoload :Console, "#{__dir__}/girb/console"
  autoload :Girbrc, "#{__dir__}/girb/api/girbrc"
  autoload :ImplicitParameters, "#{__dir__}/girb/inspect/implicit_parameters"
  autoload :IrbAdapter, "#{__dir__}/girb/irb/adapter"
  autoload :IrbLoader, "#{__dir__}/girb/irb/loader"
  autoload :Probe, "#{__dir__}/girb/probe"
  autoload :Providers, "#{__dir__}/girb/api/providers"
  autoload :PryAdapter, "#{__dir__}/girb/pry/adapter"
  autoload :Question, "#{__dir__}/girb/console/question"
  autoload :TerminalInput, "#{__dir__}/girb/console/terminal_input"
  autoload :Tools, "#{__dir__}/girb/api/tools"

  class << self
    attr_accessor :debug_session

    def configuration
      @configuration ||= Configuration.new
    end

    def configure
      yield configuration if block_given?
      configuration
    end

    # Loads `.girbrc`, and adds `qq` to IRB if that is loaded. Opening a console does this by itself.
    def setup!
      Girbrc.load_once
      IrbAdapter.install if defined?(::IRB::Irb)
      nil
    end
  end

  WhenDefined.call("Rails::Application") { require_relative "girb/rails/railtie" }

  WhenDefined.call("DEBUGGER__::Session") do
    require_relative "girb/debug/prompt"
    Debugger::Prompt.install
  end

  WhenDefined.call("IRB::Irb") { IrbLoader.await_console }
  WhenDefined.call("Pry::REPL") { PryAdapter.await_console }
end

# Adds `binding.girb`.
class Binding
  # Opens IRB here, with the assistant.
  def girb(show_code: true)
    Girb::IrbLoader.load
    irb(show_code: show_code)
  end
end
