# frozen_string_literal: true

# What `girb why` loads into every Ruby that its command starts.

if RUBY_VERSION.to_f < 3.2
  warn "girb needs Ruby 3.2 or newer, so it does not record this Ruby #{RUBY_VERSION}."
else
  require_relative "../recorder"
  ENV.fetch("GIRB_RECORDER_FEATURES", "").split.each { |feature| require feature }
end
