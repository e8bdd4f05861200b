class Greeter
  def letter(name)
    @name = name
    body = template
    opening = "Dear #{@name},"
    [opening, body].join("\n")
  end

  private

  def template
    sleep 0.02
    "your order is on its way."
  end
end
