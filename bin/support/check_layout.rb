# frozen_string_literal: true

# Fails if a crate uses one that is not below it, or if modules import each other in a circle.
# The argument is the workspace's folder.

require "tsort"
require_relative "rust_module"

# From the bottom up. Crates on one line do not use each other.
LAYERS = [
  %w[safety terminal protocol tape],
  %w[target model store],
  %w[trace],
  %w[origin],
  %w[recorder],
  %w[toolbox],
  %w[chat],
  %w[tools],
  %w[cli]
].freeze
# Only tests use these, and they use no other crate.
FOR_TESTS = %w[testkit scripted-model].freeze

def upward_uses(crate, manifest)
  layer = FOR_TESTS.include?(crate) ? 0 : LAYERS.index { _1.include?(crate) }
  return ["#{crate} is in no layer. Give it one in #{__FILE__}"] unless layer

  tables = manifest.split(/^(?=\[)/).grep(/\A\[(target\..*\.)?(build-)?dependencies\b/)
  used = tables.join.scan(/^(?:\[.*\.)?girb-([\w-]+)/).flatten
  (used - LAYERS.first(layer).flatten).map { "#{crate} uses #{_1}, which is not below it" }
end

# For each module, the siblings that it or a module inside it uses, and the first file that does.
def sibling_uses(root)
  uses = Hash.new { |all, from| all[from] = {} }
  root.with_descendants.each do |user|
    user.used_modules.each do |used|
      from, to = user.lineage.zip(used.lineage).find { |left, right| !left.equal?(right) }
      uses[from][to] ||= user.file if from && to
    end
  end
  uses
end

def circles(crate, root)
  uses = sibling_uses(root)
  groups = TSort.strongly_connected_components(uses.keys.method(:each), ->(from, &each) { uses[from].each_key(&each) })
  groups.reject(&:one?).map do |group|
    arrows = group.flat_map do |from|
      uses[from].slice(*group).map { |to, file| "#{from.name} uses #{to.name}, in #{file}" }
    end
    ["#{crate} has a circle:", *arrows.sort].join("\n  ")
  end
end

Dir.chdir(ARGV.fetch(0, "."))
manifests = Dir["crates/*/Cargo.toml"]
abort "There is no crate in #{Dir.pwd}/crates." if manifests.empty?
faults = manifests.flat_map do |manifest|
  folder = File.dirname(manifest)
  crate = File.basename(folder)
  found = circles(crate, RustModule.new("#{folder}/src/lib.rs"))
  upward_uses(crate, File.read(manifest)) + found
end
abort faults.join("\n") unless faults.empty?
