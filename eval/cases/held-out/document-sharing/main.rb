require "minitest/autorun"
require_relative "lib/documents"
require_relative "lib/share_link"

class ShareLinkTest < Minitest::Test
  def link(folder = Folder.new, age_days: 0, **settings)
    ShareLink.new(Document.new(folder, owner: "ida", **settings), age_days: age_days)
  end

  def test_owner_keeps_access
    assert_includes link(age_days: 90).actions_for("ida"), :edit
  end

  def test_short_lived_link
    assert_empty link(age_days: 8, link_days: 7).actions_for("max")
  end

  def test_quiet_folder
    assert_equal %i[view download], link(Folder.new(comments: false)).actions_for("max")
  end

  def test_draft_contract
    assert_equal %i[view comment], link(downloads: false, link_days: 14).actions_for("max")
  end
end
