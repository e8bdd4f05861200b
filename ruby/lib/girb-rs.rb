# frozen_string_literal: true

# `Bundler.require` asks for a gem by its name.
require_relative "girb"
