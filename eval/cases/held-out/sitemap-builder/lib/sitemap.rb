require "erb"

class Sitemap
  def initialize(entries)
    @entries = entries
  end

  def to_xml
    ["<urlset>", *@entries.map { |entry| url(entry) }, "</urlset>"].join("\n")
  end

  private

  def url(entry)
    location = ERB::Util.html_escape(entry.location)
    "  <url><loc>#{location}</loc><lastmod>#{entry.modified}</lastmod><priority>#{entry.priority}</priority></url>"
  end
end
