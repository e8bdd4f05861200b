require_relative "lib/translator"

text = JSON.generate((1..1500).to_h { ["w#{_1}", "m#{_1}"] })
puts Translator.new(text).sentence((1..900).map { "w#{_1}" }).size
