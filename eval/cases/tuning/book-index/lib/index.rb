class Index
  def initialize(stop_words: %w[a an and of the])
    @stop_words = stop_words
    @pages = Hash.new([])
  end

  def scan(page, text)
    terms(text).each do |term|
      @pages[term] <<= page
    end
  end

  def entry(term)
    "#{term}, #{@pages[term].uniq.join(", ")}" if @pages.key?(term)
  end

  def size = @pages.size

  private

  def terms(text)
    text.downcase.scan(/[a-z]+/) - @stop_words
  end
end
