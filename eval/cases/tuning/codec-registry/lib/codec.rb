require "json"
require "yaml"

class Codec
  @@registry = {}

  def self.handles(*extensions)
    extensions.each { |extension| @@registry[extension] = new }
  end

  def self.named(format)
    @@registry[format.to_s]
  end

  def self.for_path(path)
    @@registry[File.extname(path)]
  end
end

class JsonCodec < Codec
  handles "json"

  def dump(data) = JSON.generate(data)
end

class YamlCodec < Codec
  handles "yml", "yaml"

  def dump(data) = data.to_yaml
end
