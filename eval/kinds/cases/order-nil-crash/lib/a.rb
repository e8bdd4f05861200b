module App
  class << self
    attr_accessor :logger
  end
  self.logger = []
end
class Job
  def run
    App.logger << "ran"
    :done
  end
  def quiet? = App.logger.nil?
end
