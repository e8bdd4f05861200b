module Pager
  def self.size
    return @size if @size

    @size = Integer(ENV.fetch("PAGE_SIZE", "20"))
  end

  def self.pages(count) = (count + size - 1) / size
end
