module Label
  def self.for(row)
    code = row[:zip]
    "#{row[:name].ljust(10)} #{code.upcase}"
  end
end
