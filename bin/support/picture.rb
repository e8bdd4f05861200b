# frozen_string_literal: true

# Usage: picture.rb GIRB
# Runs `girb why` on a terminal, and prints its report as SVG. The picture has a background of its
# own, so it reads the same on light and dark pages.

require "fileutils"
require "io/console"
require "pty"
require "tmpdir"

PROGRAM = File.expand_path("../../eval/cases/apps/bike-rental", __dir__)
COLUMNS = 84
CELL_WIDTH = 8.45
LINE_HEIGHT = 20
MARGIN = 20
STYLE = /\e\[([\d;]*)m/
ATTRIBUTES = {
  1 => 'font-weight="bold"', 2 => 'fill="#9aa4b2"', 31 => 'fill="#ff8078"', 32 => 'fill="#6fdc8c"',
  33 => 'fill="#f2cc60"', 34 => 'fill="#79b8ff"', 35 => 'fill="#d2a8ff"', 36 => 'fill="#6fd6e0"'
}.freeze

def terminal_output(girb, folder)
  environment = { "HOME" => folder, "PATH" => RbConfig::CONFIG["bindir"], "LANG" => "C.UTF-8", "TERM" => "xterm" }
  PTY.open do |screen, device|
    device.winsize = [50, COLUMNS]
    pid = spawn(environment, girb, "why", "--no-model", "main.rb",
                chdir: folder, unsetenv_others: true, in: File::NULL, %i[out err] => device)
    device.close
    read_to_end(screen).tap { Process.wait(pid) }
  end
end

def read_to_end(screen)
  output = +""
  loop { output << screen.readpartial(4096) }
rescue EOFError, Errno::EIO
  output.force_encoding("UTF-8")
end

def spans(line)
  attributes = []
  line.split(STYLE).each_slice(2).map do |text, codes|
    escaped = text.encode(xml: :text)
    span = attributes.empty? || text.empty? ? escaped : "<tspan #{attributes.join(" ")}>#{escaped}</tspan>"
    codes.to_s.split(";").map(&:to_i).each { attributes = _1.zero? ? [] : attributes | [ATTRIBUTES.fetch(_1)] }
    span
  end.join
end

output = Dir.mktmpdir do |folder|
  FileUtils.cp_r("#{PROGRAM}/.", folder)
  terminal_output(File.expand_path(ARGV.fetch(0)), folder)
end
report = output.lines(chomp: true).drop_while { !_1.gsub(STYLE, "").start_with?("error: ") }
abort "girb why printed no report:\n#{output}" if report.empty?

lines = ["\e[2m$\e[0m \e[1mgirb why main.rb\e[0m", "\e[2m… the program's own output and backtrace\e[0m", "", *report]
width = (lines.map { _1.gsub(STYLE, "").size }.max * CELL_WIDTH).ceil + (2 * MARGIN)
height = (lines.size * LINE_HEIGHT) + (2 * MARGIN)
rows = lines.each_with_index.map do |line, row|
  %(<text x="#{MARGIN}" y="#{MARGIN + 15 + (row * LINE_HEIGHT)}" xml:space="preserve">#{spans(line)}</text>)
end

puts <<~SVG
  <svg xmlns="http://www.w3.org/2000/svg" width="#{width}" height="#{height}" viewBox="0 0 #{width} #{height}" role="img">
  <title>girb why: #{report.first.gsub(STYLE, "").encode(xml: :text)}</title>
  <rect x="0.5" y="0.5" width="#{width - 1}" height="#{height - 1}" rx="8" fill="#1b2028" stroke="#59636e"/>
  <g font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#e6edf3">
  #{rows.join("\n")}
  </g>
  </svg>
SVG
