require "minitest/autorun"
require_relative "lib/phrase_book"

class PhraseBookTest < Minitest::Test
  def book
    @book ||= PhraseBook.new(File.expand_path("locales.yml", __dir__))
  end

  def test_region_falls_back_to_language
    assert_equal "Adeus", book.translate(:farewell, "pt-BR")
  end

  def test_language_falls_back_to_english
    assert_equal "Wayfarer", book.translate(:brand, "pt")
  end

  def test_greets_each_guest_in_their_language
    cards = { "Sam" => "en", "Rui" => "pt" }.map { |name, locale| book.salutation(name, locale) }
    assert_equal ["Hello, Sam!", "Olá, Rui!"], cards
  end
end
