class Spool
  def initialize
    @lock = Mutex.new
    @printed = []
  end

  def print(pages)
    @lock.lock
    return :empty if pages.empty?

    @printed.concat(pages)
    @lock.unlock
    :printed
  end
end
