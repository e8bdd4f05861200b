# The most played songs.
class Playlist
  def initialize(songs, limit: 2) = (@songs = songs; @limit = limit)

  def ranked
    @songs.sort_by { |song| -song[:plays] }
  end

  def top
    ranked.first(@limit)
  end

  def titles = top.map { _1.fetch(:title) }
end
