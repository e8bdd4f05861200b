Loan = Struct.new(:title, :due) do
  def late?(today)
    due <= today
  end

  def status(today)
    return "overdue" if late?(today)

    due - today < 3 ? "due soon" : "on loan"
  end
end
