class Tariff
  def initialize(bands)
    @bands = bands.sort_by { |band| band[:up_to] }
  end

  def price_for(grams) = @bands[index_for(grams)][:price]

  private

  def index_for(grams)
    low = 0
    high = @bands.size - 1
    while low < high
      middle = (low + high) / 2
      if @bands[middle][:up_to] < grams
        low = middle
      else
        high = middle
      end
    end
    low
  end
end
