# frozen_string_literal: true

module Girb
  VERSION = "0.1.0"
end
