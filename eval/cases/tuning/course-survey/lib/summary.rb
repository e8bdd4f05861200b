module Summary
  extend self

  def for(survey)
    share = percent(survey.recommendations, of: survey.respondents)
    "#{survey.title}: #{share}% would recommend it"
  end

  def percent(part, of:)
    part * 100 / of
  end
end
