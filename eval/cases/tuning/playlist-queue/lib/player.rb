class Player
  Snapshot = Data.define(:tracks, :position)

  def initialize
    @tracks = []
    @position = 0
    @listeners = []
  end

  def on_change(&listener)
    @listeners << listener
  end

  def enqueue(*titles)
    @tracks.push(*titles)
  end

  def skip
    @position += 1
    state = snapshot
    @listeners.each { |listener| listener.call(state) }
  end

  private

  def snapshot
    Snapshot.new(@tracks.freeze, @position)
  end
end
