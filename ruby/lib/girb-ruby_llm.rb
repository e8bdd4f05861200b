# frozen_string_literal: true

# Set-ups made for the girb-ruby_llm gem require this name. The core already picks a provider from the keys it finds.
require_relative "girb"
