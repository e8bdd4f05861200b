class Meeting
  def initialize(title, start, minutes)
    @title = title
    @start = start
    @minutes = minutes
  end

  def clock(time)
    time.strftime("%H:%m")
  end

  def to_s
    text = +"#{@title} "
    text << "starts at " << clock(@start)
    text << " and takes #{@minutes} minutes"
  end
end
