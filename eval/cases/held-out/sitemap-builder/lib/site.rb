Page = Struct.new(:path, :updated, :locales, :draft, keyword_init: true)
Entry = Struct.new(:location, :modified, :priority)

class Site
  def initialize(host, pages)
    @host = host
    @pages = pages
  end

  def entries
    live = @pages.reject(&:draft)
    localised, plain = live.partition(&:locales)
    [home(live)] + plain_entries(plain) + localised_entries(localised)
  end

  private

  def home(pages)
    Entry.new("#{@host}/", pages.map(&:updated).max, 1.0)
  end

  def plain_entries(pages)
    pages.map { |page| Entry.new("#{@host}/#{page.path}", page.updated, 0.5) }
  end

  def localised_entries(pages)
    pages.map { |page| translations(page) }
  end

  def translations(page)
    page.locales.map { |locale| Entry.new("#{@host}/#{locale}/#{page.path}", page.updated, 0.7) }
  end
end
