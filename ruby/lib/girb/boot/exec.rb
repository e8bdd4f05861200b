# frozen_string_literal: true

# What `girb exec` loads into every Ruby that its command starts.

if RUBY_VERSION.to_f < 3.2
  warn "girb needs Ruby 3.2 or newer, so it is not loaded into this Ruby #{RUBY_VERSION}."
else
  require_relative ".."
end
