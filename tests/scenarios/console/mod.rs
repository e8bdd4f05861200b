//! Asking at an IRB prompt.

mod asking;
mod broken_girbrc;
mod confirming;
mod context;
mod evaluating;
mod extending;
mod faults;
mod frames;
mod interrupting;
mod live;
mod pry;
mod screen;
mod tools;

/// A program whose `Cart#total` fails on a nil price.
pub const CART: &str = r#"
class Cart
  def initialize(prices) = @prices = prices

  # Adds up the prices.
  def total(discount: 0)
    sum = 0
    @prices.each do |price|
      sum += price
    end
    sum - discount
  end
end
"#;
