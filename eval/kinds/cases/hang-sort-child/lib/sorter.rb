require "open3"

module Sorter
  def self.call(lines)
    Open3.popen2("sort") do |input, output, _child|
      lines.each { |line| input.puts(line) }
      sorted = output.read
      input.close
      sorted.lines(chomp: true)
    end
  end
end
