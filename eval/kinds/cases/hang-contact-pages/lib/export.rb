class Export
  def initialize(directory) = @directory = directory

  def names
    all = {}
    cursor = nil
    loop do
      page = @directory.list({ "after" => cursor })
      page[:names].each { |name| all[name] = true }
      cursor = page[:cursor]
      break unless cursor
    end
    all.keys
  end
end
