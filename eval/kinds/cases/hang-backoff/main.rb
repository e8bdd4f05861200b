require_relative "lib/sender"
Sender.new.deliver
