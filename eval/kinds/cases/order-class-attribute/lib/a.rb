require "active_support/all"
class List
  class_attribute :per_page, default: 10
  def pages(n) = (n / per_page.to_f).ceil
end
