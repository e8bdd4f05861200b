# frozen_string_literal: true

require_relative "."
require_relative "no_terminal"

module Girb
  module Debugger
    # Adds `qq` to the debugger's own prompt.
    module Prompt
      REMOTE = "qq does not work through rdbg's remote console. Leave it, and run: girb attach"

      class << self
        # Why the debugger cannot be driven, if it cannot.
        attr_reader :problem

        def install
          @problem = Adapter.install
          return Original::STDERR.write("girb: #{@problem}, so qq is not available there.\n") if @problem

          Adapter.prompt = self
        end

        # Called before each prompt.
        def prepare
          Adapter.read_terminal if TerminalInput.terminal
          return if @prepare

          @prepare = true
          Girbrc.load_once
          AskKey.install
        end

        # What to do with the session for a typed line, or nil if the line is the debugger's own.
        def work_for(line, binding, remote)
          question = Probe::Inputs.question_in(line, binding)
          return unless question
          return ->(control) { control.transcript.tell_user(REMOTE) } if remote

          ->(control) { drive(control) { Console.ask(question, _1) } }
        end

        # Goes on with a turn that began in IRB, once the debugger has stopped.
        def adopt(turn)
          Adapter.take_over { |control| drive(control) { Console.resume(turn, _1) } }
        end

        private

        def drive(control)
          driver = Driver.new(control, Console::Terminal.detour = OutputTap.new(true))
          hand_back(driver.execution, yield(driver)&.interrupted?)
        ensure
          driver&.finish
          driver&.end_turn
          Console::Terminal.detour = nil
        end

        def hand_back(execution, interrupted)
          execution.event_loop.interruption = nil
          execution.pause if interrupted
          Console::Terminal.complain("the program is still running") if execution.running?
          execution.show_stop if interrupted || execution.moved?
        end
      end
    end
  end
end
