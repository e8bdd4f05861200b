booked: "%{pet} is booked in for %{time}."
reminder: "%{pet} sees %{vet} tomorrow at %{time}."
