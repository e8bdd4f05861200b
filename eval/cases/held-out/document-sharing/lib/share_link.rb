class ShareLink
  def initialize(document, age_days: 0)
    @document = document
    @age_days = age_days
  end

  def expired? = @age_days > @document.setting(:link_days)

  def actions_for(user)
    return %i[view comment download edit] if user == @document.owner
    return [] if expired?

    actions = [:view]
    actions << :comment if @document.setting(:comments)
    actions << :download if @document.setting(:downloads)
    actions
  end
end
