require "zlib"

module Parcels
  class Signer
    def call(request)
      payload = [request.verb, request.path, request.body].join("\n")
      request.headers["X-Checksum"] = Zlib.crc32(payload).to_s(16)
      request
    end
  end
end
