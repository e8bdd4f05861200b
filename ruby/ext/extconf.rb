# frozen_string_literal: true

# Builds the binary into ruby/libexec when the source gem is installed. Nothing is linked against Ruby.

require "fileutils"
require "tmpdir"

root = File.expand_path("../..", __dir__)
profile = ENV.fetch("GIRB_PROFILE", "release")

# Cargo leaves a gigabyte behind, which must not stay in the gem.
Dir.mktmpdir("target", __dir__) do |scratch|
  target = File.expand_path(ENV.fetch("CARGO_TARGET_DIR", scratch), root)
  # Cargo finds .cargo/config.toml from the directory that it runs in.
  built = system("cargo", "build", "--locked", "--profile", profile, "--target-dir", target, chdir: root)
  needs = "Building girb needs Rust 1.95 or newer (https://rustup.rs) and a C compiler."
  abort "#{built.nil? ? "cargo is not on PATH" : "cargo failed"}. #{needs}" unless built

  FileUtils.mkdir_p("#{root}/ruby/libexec")
  FileUtils.install("#{target}/#{profile == "dev" ? "debug" : profile}/girb", "#{root}/ruby/libexec", mode: 0o755)
end

# RubyGems runs make next.
File.write("Makefile", "all install clean:\n")
