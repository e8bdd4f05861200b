module Slug
  def self.of(title)
    slug = title.downcase.tr("^a-z0-9", "-")
    rounds = 0
    while slug.include?("--")
      rounds += 1
      slug.gsub("--", "-")
    end
    warn "#{title} took #{rounds} rounds" if rounds > 3
    slug.delete_suffix("-")
  end
end
