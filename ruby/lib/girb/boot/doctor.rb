# frozen_string_literal: true

# One check of `girb doctor`, named by the argument. It loads a part as a real run would, and prints
# what it found as JSON. A fault is a line of girb's on stderr, which a real run would print too.

require_relative ".."

findings = STDOUT.dup
STDOUT.reopen(File::NULL)

checks = {
  "irb" => lambda do
    Girb::IrbLoader.load
    Girb::IrbAdapter.install
    IRB::VERSION
  end,
  "debug" => lambda do
    require "debug/session"
    require "debug/version"
    DEBUGGER__::VERSION
  end,
  "gems" => -> { defined?(Gem) ? Gem::Specification.stubs.map { [_1.name, _1.version.to_s] } : [] },
  "girbrc" => lambda do
    Girb::Girbrc.load_once
    Girb::AskKey.chosen
    [Girb::Girbrc.find, Girb::Probe::Extensions.configuration]
  end
}

begin
  found = checks.fetch(ARGV.shift).call
  findings.write("\n", Girb::Probe::Json.generate(found, &:to_s))
rescue ScriptError, StandardError => e
  abort "girb: #{e.message.lines.first}"
end
