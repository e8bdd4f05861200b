class Record
  def initialize
    @fields = {}
    yield self if block_given?
  end

  def method_missing(name, *args)
    if name.end_with?("=")
      @fields[name[0...-1].to_sym] = args.first
    else
      @fields[name]
    end
  end

  def respond_to_missing?(name, include_private = false)
    @fields.key?(name) || super
  end
end
