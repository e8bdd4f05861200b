require_relative "version"

class Channel
  def initialize(tags, yanked: [])
    @versions = (tags - yanked).grep(/\Av\d+(\.\d+)*\z/).map { |tag| Version.new(tag) }
  end

  def upgrade_from(installed)
    newest = @versions.max
    newest.to_s if newest > Version.new(installed)
  end
end
