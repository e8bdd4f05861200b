module Carriers
  class Road
    PER_KG = { domestic: 0.9, europe: 1.7 }.freeze

    def quote(options)
      zone = options.delete(:zone) || :domestic
      options.fetch(:kg) * PER_KG.fetch(zone)
    end
  end

  class Air
    BASE = { domestic: 18, europe: 32 }.freeze

    def quote(options)
      surcharge = options[:fragile] ? 12 : 0
      base = BASE.fetch(options.fetch(:zone))
      base + surcharge + options.fetch(:kg) * 2.4
    end
  end
end
