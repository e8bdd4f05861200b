class Store
  def initialize = (@h, @m = {}, Mutex.new)
  def get(k)
    sleep 0.002
    @m.synchronize { @h[k] }
  end
  def set(k, v)
    sleep 0.002
    @m.synchronize { @h[k] = v }
  end
end
class Limiter
  def initialize(s) = @s = s
  def allow?(ip)
    n = @s.get(ip) || 0
    return false if n >= 3
    @s.set(ip, n + 1)
    true
  end
end
