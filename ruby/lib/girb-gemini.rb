# frozen_string_literal: true

# Set-ups made for the girb-gemini gem require this name, and expect it to select Gemini.
require_relative "girb"

Girb.configuration.provider ||= Girb::Providers::Gemini.new if ENV.key?("GEMINI_API_KEY") && !ENV.key?("GIRB_MODEL")
