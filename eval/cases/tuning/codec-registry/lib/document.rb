require "forwardable"
require_relative "codec"

class Document
  extend Forwardable
  def_delegators :@data, :[], :[]=

  def initialize(path, format: nil)
    @codec = format ? Codec.named(format) : Codec.for_path(path)
    @data = {}
  end

  def contents
    @codec.dump(@data)
  end
end
