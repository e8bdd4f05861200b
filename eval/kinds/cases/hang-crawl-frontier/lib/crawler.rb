class Crawler
  def initialize(links)
    @links = links
    @seen = {}
  end

  def crawl(start)
    todo = [start]
    until todo.empty?
      page = todo.shift
      next if @seen[page]

      @seen[page.to_sym] = true
      todo.concat(@links.fetch(page, []))
    end
    @seen.keys
  end
end
