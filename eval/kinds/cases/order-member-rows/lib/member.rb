require "active_record"

ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Schema.verbose = false
ActiveRecord::Schema.define do
  create_table(:members) { |t| t.string :email; t.boolean :active, default: true }
  create_table(:clubs) { |t| t.string :name }
end

class Club < ActiveRecord::Base; end

class Member < ActiveRecord::Base
  before_save { self.email = email.downcase }

  def self.headline = "#{where(active: true).count} active"
end
