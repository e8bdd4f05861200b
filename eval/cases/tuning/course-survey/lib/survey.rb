require 'json'

class Survey
  attr_reader :title, :respondents

  def self.from_json(text)
    doc = JSON.parse(text, symbolize_names: true)
    new(doc[:title], doc[:responses])
  end

  def initialize(title, responses)
    @title = title
    @responses = responses
    @respondents = responses.count { |response| response[:status] == :submitted }
  end

  def recommendations
    @responses.count { |response| response[:recommend] }
  end
end
