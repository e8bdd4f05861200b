# frozen_string_literal: true

module Girb
  # Which columns the application filters: by `filter_parameters`, `filter_attributes` or `encrypts`.
  class FilteredColumns
    MAX_REMEMBERED = 1000

    # `tables` are the words of the query that read it. `own_name` is false under an alias or in an expression.
    Source = Struct.new(:name, :tables, :own_name)

    def self.models = [::ActiveRecord::Base, *::ActiveRecord::Base.descendants]

    def self.patterns_of(model)
      model.filter_attributes + (model.encrypted_attributes || []).map { /\A#{Regexp.escape(_1)}\z/ }
    end

    def initialize(parameters)
      @parameters = parameters.dup
      @tables = Hash.new { |tables, name| tables[name] = find_tables(name) }
      @sources = {}
    end

    def current?(parameters) = @parameters == parameters

    # The tables in which `name` is filtered. Nil among them stands for all.
    def tables_of(name) = @tables[name]

    def filtered?(name, tables) = tables_of(name).any? { _1.nil? || tables.include?(_1) }

    # A source, or nil, for each of the columns that `sql` returned.
    def sources(sql, columns)
      [@sources, @tables].each(&:clear) if @sources.size >= MAX_REMEMBERED
      @sources[[sql, columns]] ||= begin
        list = SelectList.new(sql)
        names = list.sources(columns) { filtered?(_1, list.words) }
        names.zip(columns).map { |name, column| Source.new(name, list.words, name.casecmp?(column)) if name }
      end
    end

    private

    def find_tables(name)
      filters.filter_map { |table, filter| [table] if filter.filter_param(name, "value") != "value" }.flatten
    end

    def filters
      @filters ||= begin
        declaring = FilteredColumns.models.select do |model|
          model.instance_variable_get(:@filter_attributes) || model.encrypted_attributes
        end
        patterns = declaring.map { [table_of(_1), FilteredColumns.patterns_of(_1)] } << [nil, @parameters]
        patterns.map { |table, list| [table, ::ActiveSupport::ParameterFilter.new(list)] }
      end
    end

    def table_of(model)
      model.table_name&.downcase&.split(".")&.last unless model == ::ActiveRecord::Base || model.abstract_class?
    end
  end
end
