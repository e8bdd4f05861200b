class Refusal < StandardError
  def message
    puts "message was called"
    "the order was refused"
  end
end

limit = { daily: 5 }[:weekly]
raise Refusal unless limit
