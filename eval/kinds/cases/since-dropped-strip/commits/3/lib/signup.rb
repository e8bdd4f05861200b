class Signup
  def initialize(known) = @known = known

  def clean(address)
    address = address.strip
    address.delete_suffix(".")
  end

  def taken?(address)
    @known.include?(clean(address))
  end

  def greeting(name) = "Welcome, #{name}"
end
