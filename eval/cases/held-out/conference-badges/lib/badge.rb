# frozen_string_literal: true

class Badge
  WIDTH = 40
  RIBBONS = { speaker: "SPEAKER", crew: "CREW" }.freeze

  def initialize(attendee)
    @heading = attendee.name.upcase
    @caption = attendee.affiliation
  end

  def add_ribbon(role)
    @caption << " / " << RIBBONS.fetch(role)
  end

  def to_s
    ["=" * WIDTH, @heading.center(WIDTH), @caption.center(WIDTH)].join("\n")
  end
end
