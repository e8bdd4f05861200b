class Sketch
  def initialize
    @layers = { background: [] }
    @history = []
  end

  def add_layer(name)
    remember { @layers[name] = [] }
  end

  def draw(shape, on: :background)
    remember { @layers.fetch(on) << shape }
  end

  def undo
    @layers = @history.pop unless @history.empty?
    self
  end

  def layer_names = @layers.keys

  def shapes = @layers.values.flatten

  private

  def remember
    @history.push(@layers.dup)
    yield
    self
  end
end
