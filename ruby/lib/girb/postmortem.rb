# frozen_string_literal: true

require_relative "recorder"
require_relative "postmortem/frames"
require_relative "postmortem/core_pipes"

module Girb
  # Keeps a process that failed under `girb why` open for questions, in the frame that raised.
  #
  # The command's own process waits as it is about to end. Any other has a parent that waits for it,
  # so it ends as usual and leaves a fork in its place.
  module Postmortem
    THREAD_SECONDS = 1

    class << self
      def install(folder, core_pid)
        @folder = folder
        @core_pid = core_pid
        frames = Frames.new
        frames.start
        Recorder.on_failure { |error| frames.pin(error) }
        # It runs just before the recorder's handler, in which the first exception that is rescued clears `$!`.
        ending = nil
        at_exit { ending = $! }
        Recorder.after_failure { |error| stay(frames, error, ending) unless SignalException === error }
      end

      private

      # `ending` is the exception that the process is ending with, if any.
      def stay(frames, error, ending)
        Raises.last_failure = frames.stop
        if Original::Process.ppid != @core_pid
          leave_fork
        elsif failing?(ending) && !(SystemExit === error && CorePipes.taken?(@folder, "fork"))
          wait_in_place(ending)
        end
      end

      # An error without a backtrace, such as one of syntax, came before any frame.
      def failing?(ending)
        return !ending.success? if SystemExit === ending

        Exception === ending && Array(Exception.instance_method(:backtrace).bind_call(ending)).any?
      end

      def wait_in_place(ending)
        pipes = CorePipes.take(@folder, "own") or return
        end_other_threads
        # Ruby would print this last of all, after girb's report.
        $stderr.write(last_words(ending)) unless SystemExit === ending
        Original.flush_output
        disconnect([0, 1, 2])
        $stderr = STDERR
        pipes.announce(Original::Process.pid)
        pipes.serve
      end

      def last_words(ending)
        Exception.instance_method(:full_message).bind_call(ending)
      rescue Exception
        "#{Probe::Errors.summary(ending)}\n"
      end

      # Ruby is about to do the same, and their work must not go on meanwhile.
      def end_other_threads
        (Original::Thread.list - [Original.thread]).each(&:kill).each do |thread|
          thread.join(THREAD_SECONDS)
        rescue Exception
          next
        end
      end

      # It forks twice, so that nothing that waits for this process's children waits for that one.
      def leave_fork
        pipes = CorePipes.take(@folder, "fork") or return
        Original::Process.wait(quiet_fork do
          # First, since whoever waits for this process may end its whole group straight afterwards.
          Original::Process.setsid
          pipes.announce(quiet_fork { stand_in(pipes) })
        end)
      ensure
        pipes&.close
      end

      def quiet_fork
        Recorder.quietly do
          Original::Process.fork do
            yield
          ensure
            CorePipes.end_process
          end
        end
      end

      # A pipe, a port or a lock that the fork kept open could hold up the rest of the command.
      def stand_in(pipes)
        disconnect(Original::Dir.children("/dev/fd").map(&:to_i) - pipes.descriptors)
        pipes.serve
      end

      def disconnect(descriptors)
        Original::File.open(Original::File::NULL, "r+") do |nothing|
          descriptors.each do |descriptor|
            Original::IO.for_fd(descriptor, autoclose: false).reopen(nothing)
          rescue ArgumentError, SystemCallError
            # It is Ruby's own, or no longer open.
            next
          end
        end
      end
    end

    if Original::ENV.key?("GIRB_POSTMORTEM")
      core_pid, folder = Original::ENV.fetch("GIRB_POSTMORTEM").split(":", 2)
      install(folder, core_pid.to_i)
    end
  end
end
