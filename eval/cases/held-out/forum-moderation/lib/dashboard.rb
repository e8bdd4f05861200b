module Dashboard
  module_function

  def rows(queue)
    queue.cases.map { |post, reports| "#{excerpt(post)} [#{reports.map(&:reason).uniq.join(", ")}]" }
  end

  def excerpt(post)
    "#{post.author}: #{post.body[0, 30]}"
  end
end
