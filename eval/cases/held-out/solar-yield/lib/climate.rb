class Climate
  SITES = {
    "leeds" => [0.7, 1.3, 2.3, 3.7, 4.6, 4.8, 4.6, 3.9, 2.8, 1.6, 0.8, 0.5],
    "porto" => [1.8, 2.8, 4.1, 5.3, 6.3, 6.9, 7.0, 6.2, 4.8, 3.2, 2.1, 1.6]
  }.freeze

  Outlook = Struct.new(:label, :days, :peak_hours)

  def initialize(site)
    @sun_hours = SITES.fetch(site)
  end

  def outlook(date)
    days = Date.new(date.year, date.month, -1).day
    hours = @sun_hours[date.month]
    Outlook.new(date.strftime("%b %Y"), days, hours)
  end
end
