class Workshop
  MARGIN = 1500

  def bookings(vans)
    vans.filter_map do |van|
      remaining = next_service(**van.service_record) - van.odometer
      "#{van.plate}: #{van.checklist.join(", ")} (#{remaining} km left)" if remaining < MARGIN
    end
  end

  private

  def next_service(visits:, interval:, **)
    (visits.map(&:odometer).max || 0) + interval
  end
end
