# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "tmpdir"

module Kinds
  # One case of README.md, and how to run `girb why` on it.
  class Program
    GIT = %w[git -c user.name=Eval -c user.email=eval@example.com -c commit.gpgsign=false].freeze

    attr_reader :name, :truth

    def initialize(folder)
      @folder = folder
      @name = File.basename(folder)
      @truth = JSON.parse(File.read(File.join(folder, "truth.json")))
    end

    def kind = truth.fetch("kind")

    # `rubies` are by minor version, and `gems` is the environment that runs Rails and RSpec.
    def report(girb:, rubies:, gems:)
      ruby = rubies[truth.fetch("ruby")[/\d+\.\d+/]] || rubies.values.last
      Dir.mktmpdir do |scratch|
        lay_out(project = File.join(scratch, name))
        environment = { "HOME" => scratch, "LANG" => "C.UTF-8", "PATH" => "#{File.dirname(ruby)}:#{ENV.fetch("PATH")}" }
        environment.merge!(gems) if truth["rails"]
        command = [girb, "why", "--json", "--no-model", *truth.fetch("flags"), "--", *truth.fetch("command")]
        output, errors, = Open3.capture3(environment, *command, chdir: project, unsetenv_others: true)
        output.empty? ? { "error" => errors.scrub.lines.first&.chomp } : JSON.parse(output)
      end
    end

    def lay_out(project)
      FileUtils.mkdir_p(project)
      return build_history(project) if truth.key?("commits")

      copy(".", project)
      FileUtils.rm(File.join(project, "truth.json"))
    end

    private

    def copy(part, project) = FileUtils.cp_r(File.join(@folder, part, "."), project)

    def build_history(project)
      git = ->(*words) { system(*GIT, *words, chdir: project, out: File::NULL, exception: true) }
      git.call("init", "--quiet", "--initial-branch", "main")
      truth.fetch("commits").each.with_index(1) do |message, number|
        copy("commits/#{number}", project)
        git.call("add", "--all")
        git.call("commit", "--message", message)
      end
      copy("uncommitted", project) if File.directory?(File.join(@folder, "uncommitted"))
    end
  end
end
