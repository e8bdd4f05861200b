# frozen_string_literal: true

# This is the source gem, which a Gemfile's `git:` entry also builds. bin/package derives the platform gem from it.
Gem::Specification.new do |spec|
  spec.name = "girb-rs"
  # Read and not required, as Bundler runs this file in processes that may already hold a girb.
  spec.version = File.read("#{__dir__}/ruby/lib/girb/version.rb")[/VERSION = "(.+)"/, 1]
  spec.summary = "A debugging assistant for Ruby that answers from what the program really did"
  spec.description = "Traces a failure back to the line that made the bad value, and answers questions " \
                     "at IRB, Rails and debugger prompts, or for coding agents over MCP."
  spec.authors = ["The girb-rs contributors"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.2"
  spec.metadata["rubygems_mfa_required"] = "true"

  patterns = %w[LICENSE README.md ruby/{exe,ext,lib,sig}/**/* Cargo.{toml,lock} build.rs .cargo/*
                {benches,crates,src}/**/*]
  spec.files = Dir.glob(patterns, base: __dir__).select { File.file?("#{__dir__}/#{_1}") }
  spec.require_paths = ["ruby/lib"]
  spec.bindir = "ruby/exe"
  spec.executables = ["girb"]
  spec.extensions = ["ruby/ext/extconf.rb"]
end
