Certificate = Struct.new(:host, :not_after)

class Watch
  def initialize(policy, today)
    @policy = policy
    @today = today
  end

  def findings(certificates)
    certificates
      .reject { |certificate| @policy.ignored.include?(certificate.host) }
      .sort_by(&:not_after)
      .group_by { |certificate| level((certificate.not_after - @today).to_i) }
  end

  private

  def level(days_left)
    return :expired if days_left.negative?
    return :page if days_left <= @policy.page_days

    days_left <= @policy.warn_days ? :warn : :fine
  end
end
