module LogParser
  Request = Struct.new(:verb, :path, :status, :elapsed)

  def self.parse(text)
    text.each_line(chomp: true).filter_map do |line|
      match = line.match(/^(GET|POST|DELETE) (\S+) (\d{3}) ?(\d+ms)?/) or next

      verb, path, status, elapsed = match.captures
      Request.new(verb, path, status.to_i, elapsed)
    end
  end
end
