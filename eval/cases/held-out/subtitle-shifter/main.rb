require_relative "lib/vtt"

cues = Vtt.parse(<<~VTT)
  WEBVTT

  NOTE second pass

  1
  00:00:01.200 --> 00:00:03.900
  The tide turns at six.

  2
  00:00:04.500 --> 00:00:07.000 align:start
  Then we leave at five.

  3
  00:08.250 --> 00:10.100
  And the dog?

  4
  00:00:11.000 --> 00:00:12.400
  The dog comes too.
VTT

puts Vtt.dump(cues.map { |cue| cue.shift(1.5) })
