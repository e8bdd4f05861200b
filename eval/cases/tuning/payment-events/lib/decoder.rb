# frozen_string_literal: true

module Decoder
  def self.call(line)
    tag, *fields = line.split("|")

    case tag
    when "CHG" then { type: :charge, account: fields[0], cents: Integer(fields[1]) }
    when "RFD" then { type: :refund, account: fields[0], cents: fields[1] }
    else { type: :heartbeat }
    end
  end
end
