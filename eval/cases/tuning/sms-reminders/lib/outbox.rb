require "yaml"

class Outbox
  Draft = Struct.new(:to, :template, :variables)

  def initialize(templates)
    @templates = YAML.load_file(templates, symbolize_names: true)
    @drafts = []
  end

  def schedule(template, appointment)
    variables = appointment.to_h.slice(:pet, :time)
    @drafts << Draft.new(appointment.phone, template, variables)
  end

  def flush
    until @drafts.empty?
      draft = @drafts.shift
      yield draft.to, format(@templates.fetch(draft.template), draft.variables)
    end
  end
end
