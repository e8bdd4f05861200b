class Zone
  class ExportError < StandardError
    def initialize(origin) = super("could not export #{origin}")
  end

  FORMATS = { a: "%s", mx: "%d %s.", srv: "%d %d %d %s." }.freeze

  def initialize(origin, &definition)
    @origin = origin
    @records = []
    instance_eval(&definition)
  end

  def a(name, address)
    @records << [name, :a, [address]]
  end

  def mx(host, priority: 10)
    @records << ["@", :mx, [host, priority]]
  end

  def srv(name, host, port)
    @records << [name, :srv, [0, 5, port, host]]
  end

  def export
    @records.map { |record| line(*record) }
  rescue ArgumentError, TypeError
    raise ExportError, @origin
  end

  private

  def line(name, type, data)
    "#{name}\tIN\t#{type.upcase}\t#{format(FORMATS[type], *data)}"
  end
end
