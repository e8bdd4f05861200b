# frozen_string_literal: true

require_relative "../facts"
require_relative "../pinned"
require_relative "../watch"
require_relative "records"
require_relative "statements"

module Girb
  module Recorder
    module RailsFacts
      # The fixtures of the tables that a failing test used, and the source of those whose records it saw.
      module Fixtures
        using Pinned

        PURPOSE = "following fixtures"
        # A larger set is told of only by the rows that were seen. Of a small one, every row comes with its source.
        ROWS = 200
        FEW_ROWS = 20

        @sets = {}

        class << self
          def install
            Watch.method_in("/active_record/fixtures.rb", "read_fixture_files", :return, purpose: PURPOSE) do |point|
              paths = Facts.local(point, :yaml_files).girb_map { |path| File.girb_expand_path(path) }
              @sets.girb_store(Facts.needed(point.girb_self, :@name), [point.girb_self, paths])
            end
            Facts::SOURCES << proc { |objects, is_failure| describe_all(objects, is_failure) }
          end

          private

          def describe_all(objects, is_failure)
            statements = Statements::DESCRIBED.girb_slice!(0, Statements::DESCRIBED.size)
            return [] unless is_failure && @sets.girb_size > 0

            records = Records.among(objects)
            facts = []
            @sets.girb_each_pair do |_name, (set, paths)|
              table = Facts.field(set, :@table_name)
              next unless table

              seen = records.girb_select { |record| table.girb_eql?(Records.table_of(record)) }
              is_used = seen.size > 0 || statements.girb_any? { |sql| sql.girb_b.girb_byteindex(table.girb_b) }
              facts << describe(table, paths, Facts.needed(set, :@fixtures), seen) if is_used
            end
            facts
          end

          def describe(table, paths, fixtures, seen)
            key = seen[0] && Records.key_of(seen[0])
            ids = {}
            seen.girb_each { |record| ids.girb_store(Records.attribute(record, key), true) }
            files = paths.girb_map { |path| [path, "\n".girb_b.girb_append(File.girb_binread(path))] }
            rows = []
            fixtures.girb_each_pair do |label, fixture|
              row = Facts.needed(fixture, :@fixture)
              is_quoted = fixtures.girb_size <= FEW_ROWS || ids.girb_fetch(row.girb_fetch(key, nil), nil)
              next unless is_quoted || fixtures.girb_size <= ROWS

              rows << Facts.list(Facts.text(label), Facts.table(row), is_quoted && source(files, label))
            end
            Facts.list(:fixtures, Facts.text(table), Facts.list(*rows))
          end

          # The file, the line of the label, and the text from there to the next label.
          def source(files, label)
            files.girb_each do |path, text|
              start = label.girb_is_a?(String) && text.girb_byteindex("\n#{label}:".girb_b)
              next unless start

              finish = text.girb_byteindex(/\n[^\s#<]/, start + 1) || text.girb_bytesize
              block = text.girb_byteslice((start + 1)...finish)
              line = text.girb_byteslice(0, start + 1).girb_count("\n")
              return Facts.list(Facts.text(path), line, Facts.text(block.girb_force_encoding(Encoding::UTF_8)))
            end
            nil
          end
        end
      end
    end
  end
end
