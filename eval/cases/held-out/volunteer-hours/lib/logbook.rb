Shift = Struct.new(:task, :minutes)

class Logbook
  LONGEST_SHIFT = 600

  def initialize
    @shifts = Hash.new([])
  end

  def log(name, task, minutes)
    raise ArgumentError, "shift too long" if minutes > LONGEST_SHIFT

    @shifts[name.downcase] <<= Shift.new(task, minutes)
  end

  def names = @shifts.keys

  def hours(name)
    @shifts[name.downcase].sum(&:minutes) / 60.0
  end
end
