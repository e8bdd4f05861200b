Post = Struct.new(:title, :tags)

class Tagger
  def initialize(words) = @words = words

  def tag(post)
    @words.map { |word| Thread.new { consider(post, word) } }.each(&:join)
  end

  private

  def consider(post, word)
    tags = post.tags
    tag = classify(word)
    post.tags = tags + [tag]
  end

  def classify(word)
    sleep 0.01
    word.downcase.to_sym
  end
end
