require_relative "lib/greeter"

greeter = Greeter.new
letters = %w[Ada Bo Cy].to_h { |name| [name, Thread.new { greeter.letter(name) }] }.transform_values(&:value)
letters.each { |name, letter| raise "#{name} got: #{letter}" unless letter.include?(name) }
