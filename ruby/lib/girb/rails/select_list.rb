# frozen_string_literal: true

module Girb
  # Tells which columns of a query's result hold what a filtered column does, whatever they are called.
  class SelectList
    STRING_OR_COMMENT = %r{'[^']*+'|/\*.*?\*/}m
    WORD = /[[:word:]]+/
    GROUP = /(?<group>\((?:[^()]++|\g<group>)*+\))/
    LIST = /\b(?:select|returning)\b(?=(?<list>(?:#{GROUP}|(?!\b(?:from|union)\b)[^()])*+))/i
    ITEM = /(?:#{GROUP}|[^,()])+/
    # These tell about a value without giving it away.
    MEASURE = /\b(?:count|length|char_length|exists)\s*#{GROUP}|\S+\s+is\s+(?:not\s+)?null\b/i
    ALIAS = /\bas\s+\S+\s*\z/i
    QUALIFIER = /[[:word:]]+["`]?\./

    attr_reader :words

    def initialize(sql)
      @sql = sql.scrub.gsub(STRING_OR_COMMENT, "''").downcase
      @words = @sql.scan(WORD).uniq
    end

    def tables = @sql.scan(/\b(?:from|join)\s+["`]?([[:word:]]+)/).flatten

    # For each of `columns`, the name of the filtered column that it comes from, or nil.
    # The block tells whether a name is filtered.
    def sources(columns, &filtered)
      named = (words | columns.map(&:downcase)).select(&filtered).to_h { [_1, _1] }
      return [] if named.empty?

      outer, inner = lists
      add_aliases(named, inner)
      exact = (outer.empty? ? inner : outer).select { |items| items.size == columns.size && items.none?(/\*\s*\z/) }
      return exact.transpose.map { |items| items.filter_map { source(_1, named) }.first } unless exact.empty?

      add_aliases(named, outer)
      columns.map { source(_1.downcase, named) }
    end

    private

    # The items of each list: those of the statement itself, and those of its subqueries.
    def lists
      found = []
      @sql.scan(LIST) { found << Regexp.last_match }
      found.partition { _1.pre_match.count("(") == _1.pre_match.count(")") }
           .map { |matches| matches.map { _1[:list].gsub(ITEM).to_a } }
    end

    # A subquery comes after the list that uses it, and a WITH query before.
    def add_aliases(named, lists)
      items = lists.flatten
      (items.reverse + items).each do |item|
        source = source(item, named)
        named[item.scan(WORD).last] ||= source if source
      end
    end

    def source(item, named)
      item.sub(ALIAS, "").gsub(MEASURE, "").gsub(QUALIFIER, "").scan(WORD).filter_map { named[_1] }.first
    end
  end
end
