require_relative 'lib/commit'
require_relative 'lib/changelog'

subjects = [
  'feat(search): match accents',
  'chore: bump the linter',
  'feat: export to PDF',
  'fix(login): keep the return path, see #212'
]

puts Changelog.new(subjects.map { |subject| Commit.new(subject) }).to_markdown
