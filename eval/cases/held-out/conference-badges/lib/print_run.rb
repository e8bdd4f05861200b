# frozen_string_literal: true

module PrintRun
  def self.sheets(attendees, per_sheet: 2)
    badges = attendees.sort_by { |attendee| attendee.name.split.last }.map do |attendee|
      Badge.new(attendee).tap { |badge| attendee.roles.each { |role| badge.add_ribbon(role) } }
    end
    badges.each_slice(per_sheet).map { |sheet| sheet.join("\n") }
  end
end
