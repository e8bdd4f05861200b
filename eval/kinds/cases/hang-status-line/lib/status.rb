require "socket"

module Status
  def self.serve
    server = TCPServer.new("127.0.0.1", 0)
    Thread.new do
      client = server.accept
      client.puts(client.gets.chomp == "PING" ? "PONG" : "?")
      client.close
    end
    server.addr[1]
  end

  def self.ask(port, command)
    socket = TCPSocket.new("127.0.0.1", port)
    socket.write(command)
    socket.gets
  end
end
