module Transcode
  class Host
    attr_reader :name

    def initialize(name, cores:, shared: false)
      @name = name
      @cores = cores
      @shared = shared
    end

    def workers
      @workers ||= budget(@cores)
    end

    private

    def budget(cores)
      return cores unless @shared

      cores / 2
    end
  end
end
