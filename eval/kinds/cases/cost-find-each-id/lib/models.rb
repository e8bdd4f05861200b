require "active_record"

ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Schema.verbose = false
ActiveRecord::Schema.define do
  create_table(:authors) { |t| t.string :name }
  create_table(:posts) { |t| t.string :title; t.references :author }
  create_table(:comments) { |t| t.string :body; t.references :post; t.references :author }
end

class Author < ActiveRecord::Base
  has_many :posts
end

class Post < ActiveRecord::Base
  belongs_to :author
  has_many :comments
  validates :title, uniqueness: true
end

class Comment < ActiveRecord::Base
  belongs_to :post
  belongs_to :author
end

Author.insert_all((1..12).map { |n| { name: "Author #{n}" } })
Post.insert_all((1..30).map { |n| { title: "Post #{n}", author_id: n % 12 + 1 } })
Comment.insert_all((1..90).map { |n| { body: "Comment #{n}", post_id: n % 30 + 1, author_id: n % 12 + 1 } })
