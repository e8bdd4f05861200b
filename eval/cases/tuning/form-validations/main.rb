require "minitest/autorun"
require_relative "lib/forms"

class FormTest < Minitest::Test
  def test_fields_have_readers
    assert_equal "gardens", NewsletterForm.new("topics" => "gardens").topics
  end

  def test_signup_needs_a_username
    assert_includes SignupForm.new("email" => "a@example.com").errors, "username is required"
  end

  def test_newsletter_needs_only_an_email
    form = NewsletterForm.new("email" => "a@example.com")
    assert_empty form.errors
  end
end
