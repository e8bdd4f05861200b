# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Decides on each database write, mail and job of one evaluation, just before it happens.
      class EffectWatch
        # Threads and fibers that the code starts inherit this storage.
        KEY = :girb_watch
        MAX_WITHHELD = 10
        READ_ONLY = { allowed: [], otherwise: "stop" }.freeze

        # Not a StandardError, so that the application's `rescue => e` lets it pass.
        class Blocked < Exception; end # rubocop:disable Lint/InheritException

        def self.current
          watch = Fiber[KEY]
          watch unless watch&.ended?
        end

        attr_reader :log, :transactions

        # `permits` names the kinds that are `allowed`, and what to do `otherwise`: ask, roll_back or stop.
        # The block asks, and returns the core's decision.
        def initialize(permits, queries: true, &ask)
          @allowed = permits[:allowed].map(&:to_sym)
          @otherwise = permits[:otherwise].to_sym
          @queries = queries
          @ask = ask
          @log = QueryLog.new
          @transactions = Transactions.new
          @withheld = []
        end

        def during
          outer = Fiber[KEY]
          Hooks.install
          FilterReport.store
          @thread = Original.thread
          Fiber[KEY] = self
          yield
        ensure
          finish
          Fiber[KEY] = outer
        end

        def ended? = @ended

        # Called before anything can change the record.
        def touch(record)
          FilterReport.store.note_record(record) if (@checkpoint ||= Checkpoint.new).add(record)
        end

        def read(record, name, value)
          FilterReport.store.note_read(value) if FilterReport.store.filtered?(record, name.to_s)
        end

        # A record that the code builds or loads has no earlier state than the one that it is built with.
        def built(record) = @checkpoint&.forget(record)

        def statement(payload)
          return if QueryLog::HOUSEKEEPING.include?(payload[:name])

          if Sql.write?(payload[:sql])
            write(payload)
          elsif !@queries
            raise Blocked, "girb runs no query to describe a value"
          end
          log.add(payload)
          load_models(payload[:sql]) if payload[:name].nil? || payload[:name] == "SQL"
        end

        # A mail or a job cannot be taken back, so a run that is rolled back leaves it out, and returns `stand_in`.
        # What an allowed one does itself, such as a write to a queue's table, needs no more approval.
        def outside_effect(kind, text, stand_in, &effect)
          if decide({ kind: kind, text: text }, true) == :allow
            @irreversible = true
            return unwatched(&effect)
          end
          @withheld << text if @withheld.size < MAX_WITHHELD
          stand_in
        end

        # The transactions, once the user has chosen to have them rolled back.
        def to_roll_back
          transactions if @rolling_back && Original.thread == @thread
        end

        def unwatched
          Fiber[KEY] = nil
          yield
        ensure
          Fiber[KEY] = self
        end

        def report
          { queries: Sql.describe_log(log), stopped: @stopped, withheld: @withheld, rolled_back: !@rolling_back.nil?,
            restored: undone? }
        end

        private

        # Only its model knows which columns of a table are filtered, and raw SQL does not load it.
        def load_models(sql)
          SelectList.new(sql).tables.each { _1.classify.safe_constantize }
        rescue StandardError, ScriptError
          nil
        end

        # After a write that stands, a record that was put back would no longer match its row.
        def undone? = !@rolling_back.nil? || (!@stopped.nil? && !@wrote)

        def write(payload)
          return @irreversible = @wrote = true if @allowed.include?(:write)

          connection = payload[:connection]
          # Another thread has a connection of its own, which this one cannot roll back.
          reversible = Original.thread == @thread && Sql.reversible?(payload[:sql], connection)
          ruling = decide({ kind: :write, statement: Sql.describe(payload) }, reversible)
          ruling == :allow ? @irreversible = @wrote = true : transactions.enclose(connection)
        end

        def decide(effect, reversible)
          return :allow if @allowed.include?(effect[:kind])

          effect[:call_site] = QueryLog.call_site
          answer = @otherwise == :ask ? @ask.call({ **effect, can_roll_back: reversible && !@irreversible }) : {}
          case answer[:decision]&.to_sym || @otherwise
          when :allow then allow(effect[:kind])
          when :roll_back then reversible ? start_rolling_back : stop(effect, "It cannot be rolled back.")
          else stop(effect, answer[:reason])
          end
        end

        def allow(kind)
          @allowed << kind
          :allow
        end

        def start_rolling_back
          @allowed = []
          @rolling_back = true
          @otherwise = :roll_back
        end

        # Code that rescues this and goes on is stopped again, without another question.
        def stop(effect, reason)
          @stopped ||= { effect: effect, reason: reason }
          @otherwise = :stop
          raise Blocked, "girb stopped a #{effect[:kind]} that the user has not approved"
        end

        def finish
          @otherwise = :stop
          Original::Thread.handle_interrupt(Deadline::Stop => :never) do
            @irreversible && !@rolling_back ? transactions.commit : transactions.roll_back
            @checkpoint&.restore if undone?
          end
        ensure
          @ended = true
        end
      end
    end
  end
end
