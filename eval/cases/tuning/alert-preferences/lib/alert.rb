Alert = Data.define(:text, :hour) do
  def delivery(preferences)
    return :digest if preferences.digest

    audible = preferences.sound && hour < preferences.quiet_from
    audible ? :chime : :banner
  end
end
