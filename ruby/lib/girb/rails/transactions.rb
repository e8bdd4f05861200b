# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The transactions that an evaluation opens, apart from those that the program had open.
      class Transactions
        def initialize
          @depths = {}.compare_by_identity
          @postponed = []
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

        # How many of the open transactions are the program's. A reconnection ends them all.
        def note(connection)
          @depths[connection] = [*@depths[connection], connection.open_transactions].min
        end

        # Makes sure that the next statement runs in a transaction of the evaluation's own.
        def enclose(connection)
          connection.begin_transaction if own(connection).zero?
          connection.materialize_transactions
        end

        # Keeps the evaluation's outermost transaction open in place of its commit. Active Record drops
        # a connection whose transaction has not completed, so it counts as committed and a new one goes on.
        def withhold_commit(connection)
          return unless own(connection) == 1

          connection.current_transaction.state.commit!
          connection.begin_transaction
        end

        # Puts off giving a connection back to its pool while it has a transaction to be rolled back.
        def postpone_release(pool)
          @postponed |= [pool] if @depths.each_key.any? { _1.pool.equal?(pool) && own(_1).positive? }
        end

        def commit
          @depths.each_key { |connection| connection.commit_transaction while own(connection).positive? }
        end

        def roll_back
          @depths.each_key do |connection|
            connection.rollback_transaction while own(connection).positive?
          rescue EffectWatch::Blocked
            # An after_rollback callback tried to write. Its transaction is closed already.
            retry
          end
          @postponed.each(&:release_connection)
        end

        private

        def own(connection) = connection.open_transactions - note(connection)
      end
    end
  end
end
