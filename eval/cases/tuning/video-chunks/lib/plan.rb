module Transcode
  Plan = Struct.new(:frames, :workers) do
    def chunks
      size, rest = frames.divmod(workers)
      Array.new(workers) { |index| index < rest ? size + 1 : size }
    end
  end
end
