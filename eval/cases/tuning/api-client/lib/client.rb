require_relative "signer"

module Parcels
  Request = Struct.new(:verb, :path, :headers, :body)

  class Client
    DEFAULT_HEADERS = { "Accept" => "application/json" }.freeze

    def initialize(*middleware)
      @middleware = middleware
    end

    def post(path, body)
      prepare(:post, path, body, "Content-Type" => "application/json")
    end

    def get(path)
      prepare(:get, path, nil)
    end

    private

    def prepare(verb, path, body, extra = nil)
      headers = extra ? DEFAULT_HEADERS.merge(extra) : DEFAULT_HEADERS
      request = Request.new(verb, path, headers, body)
      @middleware.inject(request) { |current, step| step.call(current) }
    end
  end
end
