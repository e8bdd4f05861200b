# frozen_string_literal: true

# What the `girb` command runs. It has no local variables, as the console would inherit them.

abort "girb needs Ruby 3.2 or newer, and this is #{RUBY_VERSION}. Set GIRB_RUBY or PATH." if RUBY_VERSION.to_f < 3.2

require_relative "../irb/loader"
Girb::IrbLoader.load
require_relative ".."

if ARGV.first == "--debug"
  ARGV.shift
  # The flag outranks `.girbrc`, so that loads first.
  Girb::Girbrc.load_once
  Girb.configuration.debug = true
end

IRB.start("irb")
