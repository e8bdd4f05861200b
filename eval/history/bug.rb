# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "tmpdir"

module History
  # A project as it was before one of its fixes, with the tests of that fix.
  class Bug
    attr_reader :name, :folder

    # `rubies` has the path of each Ruby, by versions such as "3.3".
    def initialize(folder, rubies:)
      @folder = folder
      @name = File.basename(folder)
      @truth = JSON.parse(File.read(File.join(folder, "truth.json")))
      @ruby = rubies.fetch(@truth.fetch("ruby"))
    end

    def project = name.sub(/-\h+\z/, "")

    def command = @truth.fetch("command")

    def faulty?(file, line)
      @truth.fetch("faults").any? { |fault| fault["file"] == file && line.between?(*fault["lines"]) }
    end

    # Runs in a copy, which may be written to. Gives standard output and error, with relative paths.
    def run(command, environment = {})
      Dir.mktmpdir do |scratch|
        copy = File.join(File.realpath(scratch), name)
        FileUtils.cp_r(folder, copy)
        FileUtils.rm(File.join(copy, "truth.json"))
        variables = { "HOME" => scratch, "LANG" => "C.UTF-8", "TZ" => "UTC", **@truth.fetch("environment", {}) }
        variables["PATH"] = [File.dirname(@ruby), *variables["PATH"]].join(":")
        outputs = Open3.capture3(variables.merge(environment), *command, chdir: copy, unsetenv_others: true)
        outputs.first(2).map { |text| text.force_encoding("UTF-8").scrub.gsub("#{copy}/", "") }
      end
    end
  end
end
