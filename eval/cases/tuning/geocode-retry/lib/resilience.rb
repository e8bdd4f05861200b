module Resilience
  def with_retries(attempts = 3)
    yield
  rescue => e
    retry if (attempts -= 1).positive?
    failures << e.class
    nil
  end

  def failures
    @failures ||= []
  end
end
