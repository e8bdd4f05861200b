# frozen_string_literal: true

class Attendee
  attr_reader :name, :roles

  def initialize(name, company: nil, title: nil, roles: [])
    @name = name
    @company = company
    @title = title
    @roles = roles
  end

  def affiliation
    if @company && @title
      "#{@title}, #{@company}"
    elsif @company
      @company.strip
    else
      "Independent"
    end
  end
end
