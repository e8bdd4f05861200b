# frozen_string_literal: true

# What `launch` loads into every Ruby that its command starts.

if RUBY_VERSION.to_f < 3.2
  warn "girb needs Ruby 3.2 or newer, so it cannot debug this Ruby #{RUBY_VERSION}."
else
  require_relative ".."
  require_relative "../debug/adapter/launched"
  Girb::Debugger::Adapter::Launched.start_when_ready
end
