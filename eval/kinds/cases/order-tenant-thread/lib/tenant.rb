module Tenant
  def self.current = Thread.current[:tenant] || "public"

  def self.switch(name)
    previous = Thread.current[:tenant]
    Thread.current[:tenant] = name
    result = yield
    Thread.current[:tenant] = previous
    result
  end

  def self.table(name) = "#{current}.#{name}"
end
