require "erb"
require_relative "lib/models"

class Page
  def initialize
    @posts = Post.order(:title).limit(20)
  end

  def html = ERB.new(File.read("page.erb")).tap { |erb| erb.filename = "page.erb" }.result(binding)
end

puts Page.new.html.size
