module Import
  def self.row(line)
    name, zip = line.split(",")
    {
      name: name,
      zip: zip
    }
  end
end
