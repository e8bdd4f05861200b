class Latency
  def initialize(requests)
    @requests = requests.reject { |r| r.status >= 500 }
  end

  def slowest_by_path
    @requests
      .group_by(&:path)
      .transform_values { |hits| hits.map { |hit| millis(hit.elapsed) }.max }
  end

  private

  def millis(text)
    text.end_with?("ms") ? text.to_f : text.to_f * 1000
  end
end
