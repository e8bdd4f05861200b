# frozen_string_literal: true

module Girb
  # The values that have come out of filtered columns. A variable no longer tells where its value
  # came from, so they are noted as the program reads them, and the core hides them in what it is shown.
  class FilteredValues
    STATEMENT = :girb_last_statement
    MAX_VALUES = 50_000

    # For ActiveRecord::Result, which every adapter makes right after its statement.
    module Results
      def initialize(...)
        super
        FilteredValues.current.note_rows(columns, rows)
      end

      private

      # The query cache answers with a copy.
      def initialize_copy(...)
        super
        FilteredValues.current.note_rows(columns, rows)
      end
    end

    # For the class methods of ActiveRecord::Base.
    module Declarations
      def filter_attributes=(...)
        super.tap { FilteredValues.current.forget_columns }
      end

      def encrypts(...)
        super.tap { FilteredValues.current.forget_columns }
      end
    end

    # Keeps the statement that the next result is of. Rails may read the schema in the middle of one.
    module Subscriber
      def self.start(_name, _id, payload)
        state = ::ActiveSupport::IsolatedExecutionState
        state[STATEMENT] = [payload, (state[STATEMENT] if QueryLog::HOUSEKEEPING.include?(payload[:name]))]
      end

      def self.finish(_name, _id, payload)
        state = ::ActiveSupport::IsolatedExecutionState
        state[STATEMENT] = state[STATEMENT]&.last if QueryLog::HOUSEKEEPING.include?(payload[:name])
      end
    end

    class << self
      attr_reader :current

      # It is kept on the application, since `girb attach` injects a second copy of this class.
      def install(application)
        @current = application.instance_variable_get(:@girb_filtered_values)
        @current || application.instance_variable_set(:@girb_filtered_values, @current = new(application)).hook
      end
    end

    def initialize(application)
      @application = application
      @unsent = {}
      @sent = {}
      @just_read = {}
    end

    def hook
      ::ActiveSupport::Notifications.subscribe("sql.active_record", Subscriber)
      ::ActiveSupport.on_load(:active_record) do
        singleton_class.prepend(Declarations)
        ::ActiveRecord::Result.prepend(Results)
      end
      self
    end

    def columns
      parameters = @application.config.filter_parameters
      @columns&.current?(parameters) ? @columns : @columns = FilteredColumns.new(parameters)
    end

    def forget_columns = @columns = nil

    # `source` is set for a value that is still as the database gave it.
    def note(value, source = nil)
      return if value.nil? || @sent.key?(value)

      @unsent[value] = source
      @unsent.shift if @unsent.size > MAX_VALUES
    end

    # For a value that girb's own evaluation has read.
    def note_read(value, source = nil)
      @just_read[value] = source unless value.nil?
    end

    def filtered?(record, name) = columns.filtered?(name, [record.class.table_name&.downcase])

    # Its filtered values, as they are and as they were.
    def note_record(record)
      attributes = record.instance_variable_get(:@attributes)
      record.class.attribute_names.select { filtered?(record, _1) && attributes.key?(_1) }.each do |name|
        note(attributes[name].original_value)
        note(attributes[name].dup.value)
      end
    rescue StandardError
      # What cannot be read or decrypted here cannot be shown either.
      nil
    end

    def note_rows(names, rows)
      statement, = ::ActiveSupport::IsolatedExecutionState[STATEMENT]
      return if rows.empty? || statement.nil? || QueryLog::HOUSEKEEPING.include?(statement[:name])

      ::ActiveSupport::IsolatedExecutionState[STATEMENT] = nil
      columns.sources(statement[:sql], names).each_with_index do |source, index|
        note_column(statement, source, rows, index) if source
      end
    rescue StandardError
      # The program's query must not fail for girb's sake.
      nil
    end

    # Those that the core has not been sent, each with its source.
    def take
      taken = @unsent
      @unsent = {}
      @sent.merge!(taken.dup)
      @sent.shift while @sent.size > MAX_VALUES
      taken.to_a
    end

    # They are kept while an evaluation is held, for its last reply.
    def take_read(keep:)
      @just_read.to_a.tap { @just_read = {} unless keep }
    end

    # For a new core, which knows none of them.
    def send_again
      @unsent = @sent.merge(@unsent.dup)
      @sent = {}
    end

    private

    def evaluating? = Fiber[:girb_watch]&.then { !_1.ended? }

    # A record's attribute counts as read only when its reader is called.
    # The first rows are noted last, so that those are kept: they are the ones that get shown.
    def note_column(statement, source, rows, index)
      if evaluating? && !(source.own_name && statement[:name]&.end_with?(" Load"))
        rows.each { note_read(_1[index], source) }
      end
      rows.first(MAX_VALUES).reverse_each { note(_1[index], source) }
    end
  end
end
