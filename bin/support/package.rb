# frozen_string_literal: true

# Usage: package.rb FOLDER [BINARY]
# Writes the source gem into FOLDER, or with a binary the gem for this platform, and prints its path.

require "fileutils"
require "rubygems/package"
require "tmpdir"

ROOT = File.expand_path("../..", __dir__)
BINARY_PATH = "ruby/libexec/girb"

# Darwin's version is left out, so the gem fits every macOS. The C library is named, so Alpine
# passes over a gem that it could not run.
def platform
  local = Gem::Platform.local
  [local.cpu, local.os, (local.version || "gnu" if local.os == "linux")].compact.join("-")
end

def stage(path, source, staging)
  FileUtils.mkdir_p(File.dirname("#{staging}/#{path}"))
  FileUtils.install(source, "#{staging}/#{path}", mode: File.executable?(source) ? 0o755 : 0o644)
end

folder, binary = ARGV.map { File.expand_path(_1) }
spec = Gem::Specification.load("#{ROOT}/girb-rs.gemspec")
sources = spec.files.to_h { [_1, "#{ROOT}/#{_1}"] }
if binary
  sources.select! { |path, _| path.match?(%r{\A(LICENSE|README|ruby/(exe|lib|sig)/)}) }
  sources[BINARY_PATH] = binary
  spec.platform = platform
  spec.extensions = []
  spec.files = sources.keys
end

FileUtils.mkdir_p(folder)
gem = "#{folder}/#{spec.name}-#{spec.version}#{"-#{spec.platform}" if binary}.gem"
Dir.mktmpdir do |staging|
  sources.each { |path, source| stage(path, source, staging) }
  # RubyGems would warn that there is no home page.
  Gem::DefaultUserInteraction.use_ui(Gem::SilentUI.new) do
    Dir.chdir(staging) { Gem::Package.build(spec, false, false, gem) }
  end
end
puts gem
