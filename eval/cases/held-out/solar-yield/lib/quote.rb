class Quote
  def initialize(installation, climate, tariff:)
    @installation = installation
    @climate = climate
    @tariff = tariff
  end

  def rows(from, months)
    outlooks = Array.new(months) { |offset| @climate.outlook(from >> offset) }
    outlooks.map do |outlook|
      energy = @installation.output(outlook)
      format("%s %4d kWh %7.2f", outlook.label, energy, energy * @tariff)
    end
  end
end
