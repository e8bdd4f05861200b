module Label
  def self.for(row)
    code = row[:zip]
    "#{row[:name]} #{code.upcase}"
  end
end
