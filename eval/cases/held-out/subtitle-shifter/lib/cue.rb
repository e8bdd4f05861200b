class Cue
  def initialize(timing, text)
    @timing = timing
    @text = text
  end

  def shift(seconds)
    stamps = bounds.map { |time| stamp([time + seconds, 0].max) }
    Cue.new(stamps.join(" --> "), @text)
  end

  def to_s = "#{@timing}\n#{@text}"

  private

  def bounds
    @timing.split(" --> ").map do |part|
      part.split(":").inject(0) { |total, field| total * 60 + field.to_f }
    end
  end

  def stamp(time)
    format("%02d:%02d:%06.3f", time / 3600, time % 3600 / 60, time % 60)
  end
end
