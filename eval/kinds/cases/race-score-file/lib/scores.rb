require "json"

class Scores
  def initialize(path)
    @path = path
    File.write(path, "{}")
  end

  def all = JSON.parse(File.read(@path))

  def add(name, points)
    scores = all
    scores[name] = points
    sleep 0.1
    File.write(@path, JSON.generate(scores))
  end
end
