class Folder
  DEFAULTS = { comments: true, downloads: true, link_days: 30 }.freeze

  def initialize(**settings)
    @settings = DEFAULTS.merge(settings)
  end

  def setting(key) = @settings.fetch(key)
end

class Document
  attr_reader :owner

  def initialize(folder, owner:, **overrides)
    @folder = folder
    @owner = owner
    @overrides = overrides
  end

  def setting(key)
    @overrides[key] || @folder.setting(key)
  end
end
