require "logger"

class Sync
  def initialize(logger, since)
    @logger = logger
    @since = since
  end

  def call(files)
    @logger.info("syncing #{files.size} files")
    skipped = files.count { |file| unchanged?(file) }
    @logger.warn("skipped #{skipped} of #{files.size} files") if skipped.positive?
  end

  def unchanged?(file)
    file[:changed] > @since
  end
end
