class User
  def initialize(first, last)
    @first = first
    @last = last
  end

  def display_name
    "#{@first} #{@last}"
  end
end
