def rate(code) = code == 41 ? 2 : { 40 => 1 }[code]
def work(code) = 200.times.sum { rate(code) }

workers = Array.new(2) { Ractor.new { work(41) } }
own = Thread.new { work(40) }
p workers.map { |it| it.respond_to?(:value) ? it.value : it.take }, own.value
rate(42) + 1
