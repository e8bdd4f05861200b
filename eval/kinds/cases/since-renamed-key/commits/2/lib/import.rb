module Import
  def self.row(line)
    name, zip = line.split(",")
    {
      name: name,
      postal_code: zip
    }
  end
end
