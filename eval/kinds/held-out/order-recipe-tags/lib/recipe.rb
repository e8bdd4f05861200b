class Recipe
  BLANK = { servings: 2, tags: [] }.freeze

  def initialize(**fields)
    @fields = BLANK.merge(fields)
  end

  def tag(name)
    @fields[:tags] << name
    self
  end

  def vegan? = @fields[:tags].include?("vegan")
  def caption = "Serves #{@fields[:servings]}#{" (v)" if vegan?}"
end
