# frozen_string_literal: true

# RubyGems requires this name, which CRuby leaves free, before Ruby looks at `-r`. RUBYOPT alone
# would start the recorder after the `-r` options of the command line, too late to see what they load.
require_relative "../../../../recorder" if RUBY_VERSION.to_f >= 3.2
