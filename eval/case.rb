# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "tmpdir"

# One failing program with its known cause, and how `girb why` and a backtrace do on it.
class Case
  BASELINE_DEPTH = 5

  attr_reader :name

  def initialize(folder, girb:, ruby:)
    @folder = folder
    @name = File.basename(folder)
    @truth = JSON.parse(File.read(File.join(folder, "truth.json")))
    @girb = girb
    @ruby = ruby
  end

  def kind
    return :library if @truth.key?("faults")

    @truth.fetch("error").match?(/Assertion|ExpectationNotMet/) ? :assertion : :crash
  end

  # Crashes are :exact, :wrong or :none. The others are :listed or :missed.
  def outcome
    return rank ? :listed : :missed unless kind == :crash
    return :none unless failure["origin"]

    right?(failure["origin"]) ? :exact : :wrong
  end

  # The place of the cause among the suspects, from 1.
  def rank = failure.fetch("suspects", []).index { |suspect| right?(suspect) }&.succ

  # What the backtrace alone gives: its top line in the project, or for a library its top five frames.
  def baseline?
    return right?(failure["raised_at"] || {}) unless kind == :library

    frames = report.fetch("stderr").scan(/^(?:\tfrom )?(\S+?):\d+:in [`'](?:.* in )?(.+?)'/).first(BASELINE_DEPTH)
    @truth.fetch("faults").any? do |fault|
      frames.any? { |file, label| file.end_with?(fault["file"]) && label == fault["method"][/[^#.]+\z/] }
    end
  end

  def stated_origin = failure["origin"]&.values_at("file", "line")&.join(":")

  private

  def right?(place)
    return @truth.fetch("origin").include?("#{place["file"]}:#{place["line"]}") unless kind == :library

    @truth.fetch("faults").any? { |fault| place["file"].end_with?(fault["file"]) && place["method"] == fault["method"] }
  end

  def failure = report.fetch("failures").first || {}

  # Runs on a copy, which is a project of its own and may be written to.
  def report
    @report ||= Dir.mktmpdir do |scratch|
      FileUtils.cp_r(File.join(@folder, "."), scratch)
      arguments = kind == :library ? ["--into", "all", @ruby, "repro.rb"] : [@ruby, "main.rb"]
      environment = { "HOME" => scratch, "PATH" => File.dirname(@ruby), "LANG" => "C.UTF-8", "SEED" => "1" }
      options = { chdir: scratch, unsetenv_others: true }
      JSON.parse(Open3.capture2(environment, @girb, "why", "--json", "--no-model", *arguments, **options).first)
    end
  end
end
