require "active_record"

ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Schema.verbose = false
ActiveRecord::Schema.define do
  create_table(:clubs) { |t| t.string :name }
  create_table(:players) { |t| t.string :name; t.references :club }
end

class Player < ActiveRecord::Base; end

class Club < ActiveRecord::Base
  has_many :players

  def self.directory
    clubs = order(:name).to_a
    clubs.map { |club| "#{club.name}: #{club.players.map(&:name).join(", ")}" }
  end
end
