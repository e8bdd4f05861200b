class Scheduler
  PlanningError = Class.new(StandardError)

  def initialize(policies)
    @policies = policies
  end

  def plan(now)
    @policies.to_h { |policy| [policy.volume, policy.next_run(now)] }
  rescue Policy::Invalid => e
    raise PlanningError, "no plan was made: #{e.message}"
  end
end
