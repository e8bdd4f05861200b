module Views
  CACHE = {}

  def self.render(name, request)
    key = [name, request[:id]].join("/")
    CACHE[key] ||= "<h1>#{name}</h1>" * 20
  end
end
