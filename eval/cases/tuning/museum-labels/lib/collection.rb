require "csv"

module Collection
  class << self
    def read(csv)
      CSV.parse(csv, headers: true, header_converters: :symbol).map do |row|
        { title: row[:title], year: row[:year]&.to_i, media: media(row[:medium]) }
      end
    end

    private

    def media(text)
      text.include?(";") ? text.split(/;\s*/) : text
    end
  end
end
