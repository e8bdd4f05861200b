require_relative "lib/document"

[Document.new(".toolrc", format: :json), Document.new("prefs.yml")].each do |document|
  document["theme"] = "dark"
  puts document.contents
end
