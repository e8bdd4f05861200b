# frozen_string_literal: true

module Girb
  # The SQL of one request, job or evaluation, with repeats counted.
  class QueryLog
    KEY = :girb_query_log
    MAX_STATEMENTS = 500
    # Reading the stack costs as much as a small query, so it is done only for repeats, and only so often.
    MAX_CALL_SITES = 10
    HOUSEKEEPING = %w[SCHEMA TRANSACTION].freeze

    # `payload` is that of the first run. `cached` counts the runs that the query cache answered.
    Entry = Struct.new(:payload, :runs, :cached, :call_site)

    # With `start` and `finish`, Active Support builds no event and reads no clock.
    module Subscriber
      def self.start(_name, _id, payload) = QueryLog.current&.add(payload)
      def self.finish(_name, _id, _payload) = nil
    end

    class << self
      # The mark is on the application, since `girb attach` injects a second copy of this class.
      def install(application)
        return if application.instance_variable_get(:@girb_logs_queries)

        application.instance_variable_set(:@girb_logs_queries, true)
        ::ActiveSupport::Notifications.subscribe("sql.active_record", Subscriber)
        application.executor.to_run { QueryLog.current = QueryLog.new }
      end

      def current = ::ActiveSupport::IsolatedExecutionState[KEY]

      def current=(log)
        ::ActiveSupport::IsolatedExecutionState[KEY] = log
      end

      # Keeps the block's SQL out of the request's log.
      def aside
        log = current
        self.current = nil
        yield
      ensure
        self.current = log
      end

      # The innermost line of the application's own code.
      def call_site
        root = "#{Paths.rails_root}/"
        foreign = ["#{root}bin/", *Paths.foreign]
        Original::Thread.each_caller_location do |call|
          path = call.absolute_path || call.path
          own = path&.start_with?(root) && !path.start_with?(*foreign)
          return { file: path, line: call.lineno } if own
        end
        nil
      end
    end

    # `total` includes the statements that there was no room for.
    attr_reader :total

    def initialize
      @entries = {}
      @total = 0
      @call_sites = 0
    end

    def entries = @entries.values

    def add(payload)
      return if HOUSEKEEPING.include?(payload[:name])

      @total += 1
      entry = @entries[payload[:sql]] || add_entry(payload)
      return unless entry

      entry.runs += 1
      entry.cached += 1 if payload[:cached]
      locate(entry) if entry.runs == 2
    end

    private

    # Without prepared statements a repeat has other values in its text, and only its name is the same.
    def add_entry(payload)
      return if @entries.size >= MAX_STATEMENTS

      entry = Entry.new(payload, 0, 0)
      if payload[:binds].blank?
        runs_by_name = (@runs_by_name ||= Hash.new(0))
        locate(entry) if (2..3).cover?(runs_by_name[payload[:name]] += 1)
      end
      @entries[payload[:sql]] = entry
    end

    def locate(entry)
      entry.call_site ||= QueryLog.call_site if (@call_sites += 1) <= MAX_CALL_SITES
    end
  end
end
