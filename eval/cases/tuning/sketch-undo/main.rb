require "minitest/autorun"
require_relative "lib/sketch"

describe Sketch do
  before { @sketch = Sketch.new }

  it "stacks shapes by layer" do
    @sketch.add_layer(:ink).draw(:line, on: :ink).draw(:wash)
    expect(@sketch.shapes).must_equal %i[wash line]
  end

  describe "#undo" do
    it "removes a new layer" do
      expect(@sketch.add_layer(:ink).undo.layer_names).must_equal [:background]
    end

    it "removes the last shape" do
      @sketch.draw(:circle).draw(:square).undo
      expect(@sketch.shapes).must_equal [:circle]
    end
  end
end
