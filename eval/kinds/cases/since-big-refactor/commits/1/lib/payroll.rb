class Payroll
  def initialize(h, r)
    @h = h
    @r = r
  end

  def net
    b = [@h, 40].min * @r
    o = [@h - 40, 0].max * @r * 2
    g = b + o
    p = [g / 20, 30].min
    t = (g - p) / 5
    g - p - t
  end
end
