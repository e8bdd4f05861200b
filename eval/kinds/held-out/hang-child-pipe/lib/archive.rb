require "rbconfig"

class Archive
  def listing
    reader, writer = IO.pipe
    child = spawn(RbConfig.ruby, "-e", "puts 'a.txt'", out: writer)
    names = reader.read
    Process.wait(child)
    names.lines
  end
end
