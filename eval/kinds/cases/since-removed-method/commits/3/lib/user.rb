class User
  def initialize(first, last)
    @first = first
    @last = last
    @role = :member
  end

  def display_name
    "#{@first} #{@last}"
  end
end
