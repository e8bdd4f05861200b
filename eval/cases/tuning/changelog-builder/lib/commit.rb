class Commit
  SUBJECT = /\A(\w+)(?:\((\w+)\))?: (.+)\z/

  attr_reader :type, :scope, :summary, :ticket

  def initialize(subject)
    raise ArgumentError, "unconventional: #{subject}" unless subject =~ SUBJECT

    @type = $1.to_sym
    @scope = $2
    @ticket = subject[/#(\d+)/, 1] if @type == :fix
    @summary = $3
  end
end
