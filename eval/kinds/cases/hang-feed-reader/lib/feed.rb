class Feed
  def initialize(items) = @items = items

  def each_title
    titles = Queue.new
    reader = Thread.new do
      @items.each do |item|
        titles << item[:title].strip
      end
      titles.close
    end
    reader.report_on_exception = false
    while (title = titles.pop)
      yield title
    end
  end
end
