class Roster
  def initialize(people) = @people = people

  def initials(name)
    parts = name.split("-")
    parts.map { |part| part[0] }.join
  end

  def save(path)
    File.open(path, "w") do |file|
      file.puts "badge,name"
      @people.each { |name| file.puts [initials(name), name].join(",") }
    end
  end
end
