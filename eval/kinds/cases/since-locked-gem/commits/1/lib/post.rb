version = File.read(File.join(__dir__, "../Gemfile.lock"))[/tiny_slug \((.+)\)/, 1]
require_relative "../vendor/gems/tiny_slug-#{version}/lib/tiny_slug"

Post = Struct.new(:title) do
  def path = "/posts/#{TinySlug.make(title)}"
end
