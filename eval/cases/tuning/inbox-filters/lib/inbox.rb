module Threading
  PREFIX = /\A((re|fwd): )+/i

  def self.key(subject)
    subject.sub!(PREFIX, "")
    subject.downcase
  end
end

class Inbox
  Message = Struct.new(:from, :subject)

  def initialize
    @threads = {}
  end

  def receive(raw)
    headers = raw.lines(chomp: true).to_h { |line| line.split(": ", 2) }
    message = Message.new(*headers.values_at("From", "Subject"))
    (@threads[Threading.key(message.subject)] ||= []) << message
  end

  def thread_count
    @threads.size
  end

  def previews
    @threads.values.map(&:last).map { |message| "#{message.from}: #{message.subject}" }
  end
end
