class Api
  @@failures = 0
  def call
    return :open if @@failures >= 2
    yield
  rescue IOError
    @@failures += 1
    :failed
  end
end
