# frozen_string_literal: true

require_relative "rails_facts/fixtures"
require_relative "rails_facts/handlers"
require_relative "rails_facts/records"
require_relative "rails_facts/responses"
require_relative "rails_facts/statements"
require_relative "rails_facts/validations"

module Girb
  module Recorder
    # Logs what Rails does between the project's steps. These read its instance variables, and run none of its code
    # but for one subscription. They know Rails 7.1 to 8.1.
    module RailsFacts
      def self.install
        Statements.install
        Records.install
        Fixtures.install
        Validations.install
        Handlers.install
        Responses.install
      end
    end
  end
end
