Post = Struct.new(:id, :author, :body)

class ReviewQueue
  Report = Struct.new(:post, :reason, :weight)

  def initialize
    @reports = []
  end

  def file(post, reason, weight: 1)
    @reports << Report.new(post, reason, weight)
  end

  def cases
    @reports.group_by(&:post).sort_by { |_, reports| -reports.sum(&:weight) }
  end
end
