require "active_support/all"
require "action_controller"
require "action_view"
class Order
  def initialize(items) = @items = items
  def subtotal = @items.sum { |i| i[:price] * i[:qty] }
  def discount
    subtotal > 1000 ? subtotal * 0.1 : 0
  end
  def total = subtotal - discount
end
view = ActionView::Base.with_empty_template_cache.with_view_paths([File.join(__dir__, "views")], { order: Order.new([{ price: 600, qty: 2 }]) })
puts view.render(template: "show")
