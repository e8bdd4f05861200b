require "active_record"
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Base.connection.create_table(:teams) { |t| t.string :name }
ActiveRecord::Base.connection.create_table(:players) { |t| t.references :team; t.integer :age }
class Team < ActiveRecord::Base; has_many :players; end
class Player < ActiveRecord::Base
  belongs_to :team
  scope :adult, -> { where("age > 17") }
  delegate :name, to: :team, prefix: true
end
12.times { |n| Team.create!(name: "t#{n}").players.create!(age: 30) }
class Row
  def initialize(player) = @player = player
  def to_s = "#{@player.id} #{@player.team_name}"
end
class Roster
  def players
    Player.adult.order(:id)
  end
  def rows = players.map { |p| Row.new(p) }
end
puts Roster.new.rows.map(&:to_s).size
