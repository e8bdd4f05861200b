require_relative "cue"

module Vtt
  STAMP = /\d{2}:\d{2}:\d{2}\.\d{3}/
  TIMING = /^#{STAMP} --> #{STAMP}/

  def self.parse(source)
    blocks = source.split(/\n{2,}/).select { |block| block.include?("-->") }
    blocks.map do |block|
      header, *text = block.lines(chomp: true).drop_while { |line| !line.include?("-->") }
      timing = header[TIMING]
      Cue.new(timing, text.join("\n"))
    end
  end

  def self.dump(cues)
    ["WEBVTT", *cues].join("\n\n")
  end
end
