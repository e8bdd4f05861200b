require_relative 'lib/survey'
require_relative 'lib/summary'

export = JSON.generate(
  title: 'Intro to Pottery',
  responses: [
    { status: :submitted, recommend: true },
    { status: :draft, recommend: nil },
    { status: :submitted, recommend: false },
    { status: :submitted, recommend: true }
  ]
)

puts Summary.for(Survey.from_json(export))
