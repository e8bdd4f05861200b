require "yaml"

class PhraseBook
  def initialize(path, fallback: "en")
    @tables = YAML.safe_load_file(path)
    @fallback = fallback
    @cache = {}
  end

  def translate(key, locale)
    @cache[key] ||= resolve(key.to_s, [locale, locale[0, 2], @fallback])
  end

  def salutation(name, locale)
    "#{translate(:greeting, locale)}, #{name}!"
  end

  private

  def resolve(key, locales)
    locales.lazy.filter_map { |locale| @tables.dig(locale, key) }.first
  end
end
