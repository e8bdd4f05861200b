class Slug
  REPEATED = /\A(([a-z]+)-?)+\2\z/

  def initialize(title) = @text = title.downcase.tr(" ", "-")
  def stutters? = REPEATED.match?(@text)
end
