module Audit
  def self.actor = Thread.current[:audit_actor] || "system"

  def self.as(name)
    before = Thread.current[:audit_actor]
    Thread.current[:audit_actor] = name
    result = yield
    Thread.current[:audit_actor] = before
    result
  end

  def self.entry(action) = "#{actor} #{action}"
end
