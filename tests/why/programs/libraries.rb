# frozen_string_literal: true

# Drives four large libraries through their parsers, writers and error paths.
require "csv"
require "optparse"
require "rdoc"
require "rexml/document"

def attempt
  p yield
rescue StandardError => e
  puts e.class, e.message.lines.first, e.backtrace
end

table = %(name,note,count\n"Ada","two\nlines",3\nBo,"say ""hi""",4.5\n)
attempt { CSV.parse(table, headers: true, converters: :numeric).map(&:to_h) }
attempt { CSV.generate(col_sep: ";", force_quotes: true) { |csv| csv << [1, nil, "a;b"] } }
attempt { CSV.parse(%(a,"b\n)) }

options = {}
parser = OptionParser.new("Usage: tool") do |it|
  it.on("-v", "--[no-]verbose", "Say more")
  it.on("-n", "--count N", Integer, "How many")
  it.on("--mode MODE", %i[fast safe])
  it.on("--list A,B", Array)
end
attempt { [parser.parse(%w[-vn3 --mode f --list a,b rest], into: options), options, parser.help] }
attempt { parser.parse(%w[--count x]) }

document = REXML::Document.new(%(<?xml version="1.0"?><a x="1"><b>one &amp; two</b><b y="2"/><![CDATA[<c>]]></a>))
attempt { REXML::XPath.match(document, "//b[@y or contains(., 'one')]").map(&:to_s) }
attempt { (+"").tap { |out| document.write(out, 2) } }
attempt { REXML::Document.new("<a><b></a>") }

markup = "= Title\n\n* *bold* and _soft_\n* +code+, http://example.test\n\n  verbatim\n\nlabel:: text\n"
attempt { RDoc::Markup::ToHtml.new(RDoc::Options.new).convert(markup) }
attempt { RDoc::Markup::ToMarkdown.new.convert(markup) }
attempt { RDoc::Markup::ToRdoc.new.convert(RDoc::Markdown.parse("# Head\n\n1. *one*\n2. `two`\n")) }
