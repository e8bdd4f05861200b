Person = Struct.new(:id, :name, :manager_id, :cost_centre, :left, keyword_init: true)

class Directory
  def initialize(rows)
    @people = rows.map { |row| Person.new(**row) }
  end

  def current
    @current ||= @people.reject(&:left)
  end

  def manager_of(person)
    current.find { |other| other.id == person.manager_id }
  end

  def reporting_lines
    current.select(&:manager_id).map { |person| [person, manager_of(person)] }
  end
end
