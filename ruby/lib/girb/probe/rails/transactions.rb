# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The transactions that an evaluation opens, apart from those that the program had open.
      class Transactions
        def initialize
          @depths = {}.compare_by_identity
        end

        # Gives the evaluation a savepoint of its own in each open transaction. It then cannot add
        # records to the program's transaction, nor abort that with a failed query, as PostgreSQL would.
        def shield
          pools = OnRails.loaded(:ActiveRecord, :Base)&.connection_handler&.connection_pool_list(:all) || []
          pools.filter_map(&:active_connection?).each do |connection|
            next unless connection.current_transaction.joinable?

            note(connection)
            connection.begin_transaction
          end
        end

        def note(connection)
          @depths[connection] ||= connection.open_transactions
        end

        # Makes sure that the next statement runs in a transaction of the evaluation's own.
        def enclose(connection)
          # From Rails 7.2, a connection may otherwise go back to its pool after each statement.
          connection.pool.lease_connection if connection.pool.respond_to?(:lease_connection)
          connection.begin_transaction if own(connection).zero?
          connection.materialize_transactions
        end

        def outermost?(connection) = own(connection) == 1

        def commit
          @depths.each_key { |connection| connection.commit_transaction while own(connection).positive? }
        end

        def roll_back
          @depths.each_key do |connection|
            connection.rollback_transaction while own(connection).positive?
          rescue Watch::Blocked
            # An after_rollback callback tried to write. Its transaction is closed already.
            retry
          end
        end

        private

        def own(connection) = connection.open_transactions - note(connection)
      end
    end
  end
end
