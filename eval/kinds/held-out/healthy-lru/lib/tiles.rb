class Tiles
  CACHE = {}
  KINDS = %i[sea land ice].freeze

  def size = 64

  def tile(x)
    CACHE.shift if CACHE.size >= size
    CACHE[x] ||= KINDS.include?(:sea) ? "tile #{x}" : nil
  end
end
