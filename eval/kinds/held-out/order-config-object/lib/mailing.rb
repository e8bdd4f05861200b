module Mailing
  Settings = Struct.new(:signature, :width)

  def self.settings = @settings ||= Settings.new("The team", 40)
  def self.configure = yield(settings)

  def self.letter(text)
    lines = text.scan(/\S.{0,#{settings.width - 1}}(?=\s|\z)/)
    [*lines, settings.signature]
  end
end
