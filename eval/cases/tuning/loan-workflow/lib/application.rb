class Application
  IllegalTransition = Class.new(RuntimeError)

  EVENTS = {
    submit: { from: %i[draft], to: :in_review },
    approve: { from: %i[in_review], to: :approved },
    decline: { from: %i[in_review], to: :declined }
  }.freeze

  attr_reader :state, :history

  def initialize
    @state = :draft
    @history = []
  end

  EVENTS.each do |event, rule|
    define_method(:"#{event}!") do
      unless rule[:from].include?(state)
        raise IllegalTransition, "cannot #{event} an application in #{state}"
      end

      history << event
      @state = rule[:to]
    end
  end

  def reopen(reason)
    history << "reopened: #{reason}"
    @state = "draft"
  end
end
