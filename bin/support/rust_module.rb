# frozen_string_literal: true

# One file of a Rust crate, and the files that define what it names. Tests are left out.
class RustModule
  # Comments, raw strings, strings and characters.
  NOT_CODE = %r{//[^\n]*|/\*.*?\*/|\bb?r(\#*)".*?"\1|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'}m
  TESTS = /#\[cfg\(test\)\]\s*(?:pub\S*\s+)?mod \w+\s*(?:;|(?<braces>\{(?:[^{}]++|\g<braces>)*\}))/
  IMPORT = /\buse\s+([^;<]+);/
  PATH = /(?<![.:\w])\w+(?:::\w+)*/

  attr_reader :file, :parent

  def initialize(file, parent = nil)
    @file = file
    @parent = parent
    code = File.read(file, encoding: "UTF-8").gsub(NOT_CODE, " ").gsub(TESTS, "")
    @children = code.scan(/\bmod (\w+);/).flatten.to_h { [_1, RustModule.new(file_of(_1), self)] }
    @imports = code.scan(IMPORT).flatten.flat_map { expand(_1) }
    @paths = code.gsub(IMPORT, "").scan(PATH).uniq.map { _1.split("::") }
  end

  def name = folder.split("/src/", 2).last.gsub("/", "::")

  def lineage = [*parent&.lineage, self]

  def with_descendants = [self, *@children.values.flat_map(&:with_descendants)]

  def used_modules
    named = @paths.filter_map do |path|
      # A module's name on its own is a variable or a field.
      definer_of(path).then { |found| found unless path.one? && found&.name&.split("::")&.last == path.first }
    end
    (@imports.filter_map { |_, path| definer_of(path) } + named).uniq
  end

  protected

  # Follows re-exports. Nil for what is in another crate, or is no item.
  def definer_of(path, seen = [])
    first, *rest = path
    return if seen.include?([self, first])

    seen += [[self, first]]
    scope = { "crate" => lineage.first, "super" => parent, "self" => self }.fetch(first) { @children[first] }
    return imported(first, rest, seen) unless scope

    rest.empty? ? scope : scope.definer_of(rest, seen) || scope
  end

  private

  def imported(name, rest, seen)
    _, path = @imports.assoc(name)
    return definer_of(path + rest, seen) if path

    globbed = @imports.select { |imported, _| imported == "*" }.filter_map { |_, folder| definer_of(folder, seen) }
    globbed.filter_map { _1.definer_of([name, *rest], seen) }.first
  end

  def folder = file.sub(%r{(/mod|/lib)?\.rs\z}, "")

  def file_of(child) = ["#{folder}/#{child}.rs", "#{folder}/#{child}/mod.rs"].find { File.exist?(_1) }

  # Each name that a `use` brings in, with its path.
  def expand(tree)
    tree = tree.gsub(/\s+as\s+/, "=").gsub(/\s/, "")
    while (group = tree.match(/([\w:]*)\{([^{}]*)\}/))
      tree = group.pre_match + group[2].split(",").map { group[1] + _1 }.join(",") + group.post_match
    end
    tree.split(",").map do |import|
      path, name = import.split("=")
      path = path.delete_suffix("::self").split("::")
      [name || path.last, path - ["*"]]
    end
  end
end
