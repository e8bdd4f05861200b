class Changelog
  HEADINGS = { feat: 'Added', fix: 'Fixed' }

  def initialize(commits)
    @sections = commits.group_by(&:type).slice(*HEADINGS.keys)
  end

  def to_markdown
    @sections.flat_map { |type, commits| ["## #{HEADINGS[type]}", *commits.map { |c| bullet(c) }] }.join("\n")
  end

  private

  def bullet(commit)
    prefix = commit.scope ? "**#{commit.scope}** " : ''
    "- #{prefix}#{commit.summary.capitalize}"
  end
end
