class Crawl
  def unique(links)
    seen = []
    links.each do |link|
      seen << link unless seen.include?(link)
    end
    seen
  end
end
