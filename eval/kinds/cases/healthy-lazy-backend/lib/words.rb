module Words
  def self.new_cache = Hash.new { |all, mark| all[mark] = {} }
  @@paths = new_cache

  def self.table = @@table ||= { hello: "Hello" }

  def self.table=(table)
    @@table = table
  end

  def self.path(key, mark = ".")
    @@paths[mark][key] ||= begin
      parts = key.split(mark)
      parts.map! { |part| part.to_sym }
      parts
    end
  end

  def self.find(key) = table.fetch(path(key).last) { "missing: #{path(key).join("/")}" }
end
