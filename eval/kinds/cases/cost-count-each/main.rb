require "active_record"
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Base.connection.create_table(:teams) { |t| t.string :name; t.boolean :on }
ActiveRecord::Base.connection.create_table(:players) { |t| t.references :team }
class Team < ActiveRecord::Base
  has_many :players
  scope :active, -> { where(on: true) }
  def label = "#{name} (#{players.count})"
end
class Player < ActiveRecord::Base; belongs_to :team; end
12.times { |n| t = Team.create!(name: "t#{n}", on: true); 2.times { t.players.create! } }
puts Team.active.order(:name).map(&:label).size
