class Catalogue
  class Category
    attr_accessor :name, :parent
  end

  def initialize = @all = {}

  def add(name, under: nil)
    category = @all[name] = Category.new
    category.name = name
    category.parent = under && find(under)
  end

  def move(name, under:) = find(name).parent = find(under)

  def path(name)
    names = Set.new
    category = find(name)
    while category
      names << category.name
      category = category.parent
    end
    names.to_a.reverse
  end

  def find(name) = @all.fetch(name)
end
