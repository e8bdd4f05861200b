# frozen_string_literal: true

require "yaml"

class Directory
  RECEPTION = { "name" => "Reception", "pager" => "4000" }.freeze

  def initialize(path)
    @wards = YAML.safe_load_file(path)
  end

  def ward_for(bed)
    return RECEPTION if bed.nil?

    number, _position = bed.split("-")
    @wards[number]
  end
end
