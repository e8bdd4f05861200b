class LinkFilter
  LIMIT = 2

  def initialize(queue, trusted:)
    @queue = queue
    @trusted = trusted
    @checked = {}
  end

  def scan(posts)
    posts.each do |post|
      next if @checked[post.id] || @trusted.include?(post.author)

      @checked[post.id] = true
      links = post.body.scan(%r{https?://\S+})
      @queue.file(post.id, "#{links.size} links", weight: 2) if links.size >= LIMIT
    end
  end
end
