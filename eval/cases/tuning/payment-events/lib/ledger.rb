# frozen_string_literal: true

class Ledger
  attr_reader :balances

  def initialize
    @balances = Hash.new(0)
  end

  def apply(event)
    case event
    in { type: :charge, account:, cents: Integer => cents }
      balances[account] += cents
    in { type: :refund, account:, cents: Integer => cents }
      balances[account] -= cents
    in { type: :heartbeat }
      nil
    end
  end
end
