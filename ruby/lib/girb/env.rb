# frozen_string_literal: true

module Girb
  # The environment, for code that may run inside a test that has stubbed `ENV.fetch` or `ENV[]`.
  module Env
    def self.[](name) = ENV.assoc(name)&.last
  end
end
