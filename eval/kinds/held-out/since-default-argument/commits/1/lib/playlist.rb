class Playlist
  def initialize(tracks, limit: 3) = (@tracks = tracks; @limit = limit)

  def ranked
    @tracks.sort_by { |track| -track[:plays] }
  end

  def top
    ranked.first(@limit)
  end

  def titles = top.map { |track| track[:title] }
end
