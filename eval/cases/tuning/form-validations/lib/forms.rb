require_relative "form"

class NewsletterForm < Form
  field :email, required: true
  field :topics
end

class SignupForm < Form
  field :email, required: true
  field :username, required: true
end
