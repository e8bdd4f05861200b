# frozen_string_literal: true

# Fails when a method in ruby/lib has no signature in the file that mirrors it in ruby/sig, or the reverse.
# `rbs validate` checks only the signatures that exist.

require "ripper"

def method_names(tree)
  return [] unless tree.is_a?(Array)

  name = { def: tree[1], defs: tree[3] }[tree[0]] if tree[0].is_a?(Symbol)
  [*name&.[](1), *tree.flat_map { method_names(_1) }]
end

missing = Dir["ruby/lib/**/*.rb"].flat_map do |source|
  signatures = source.sub("ruby/lib", "ruby/sig").sub(/\.rb\z/, ".rbs")
  text = File.exist?(signatures) ? File.read(signatures, encoding: "UTF-8") : ""
  declared = text.scan(/\b(?:def|attr_\w+) (?:self\??\.)?`?([^\s:`]+)/).flatten
  code = File.read(source, encoding: "UTF-8")
  names = method_names(Ripper.sexp(code)).uniq - declared
  # A Struct brings its own `initialize`.
  stale = (declared - ["initialize"]).reject { code.include?(_1.chomp("=")) }
  names.map { "#{signatures} has no signature for #{_1}" } + stale.map { "#{source} has no #{_1}" }
end
orphans = Dir["ruby/sig/**/*.rbs"].reject { File.exist?(_1.sub("ruby/sig", "ruby/lib").chomp("s")) }
missing += orphans.map { "#{_1} mirrors no file" }
abort missing.join("\n") unless missing.empty?
