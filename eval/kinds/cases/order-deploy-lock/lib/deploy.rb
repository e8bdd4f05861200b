class Deploy
  Locked = Class.new(StandardError)
  LOCK = File.join(__dir__, "deploy.lock")
  NOTES = File.join(__dir__, "notes.txt")

  def run(version)
    raise Locked, "another deploy is running" if File.exist?(LOCK)

    "deployed #{version}"
  end

  def notes = File.exist?(NOTES) ? File.read(NOTES) : ""
end
