# frozen_string_literal: true

module Girb
  # Tests replace constants too, so the recorder has its own.
  module Recorder
    %i[
      Array BasicObject Class Data Encoding Exception FalseClass Fiber File Float FrozenError GC Hash IO Integer
      Kernel KeyError MatchData Method Module NameError NilClass NoMethodError Object Process Ractor Range Rational
      Regexp String Struct Symbol SyntaxError SystemExit Thread Time TracePoint TrueClass UnboundMethod
    ].each { |name| const_set(name, ::Object.const_get(name)) }

    # Without Ruby's warnings.
    def self.quietly
      verbose = $VERBOSE
      $VERBOSE = nil
      yield
    ensure
      $VERBOSE = verbose
    end

    # Ruby's own methods as they were before the program began, such as `list.girb_each`. A program can
    # neither redefine them nor see them. Under their plain names they would slow its own calls.
    #
    # Beside these the recorder uses only Integer's operators, and Array's `<<`, `[]`, `[]=` and `size`.
    module Pinned
      BYTECODE = RubyVM::InstructionSequence
      METHODS = {
        BasicObject => %i[
          __id__ class equal? freeze frozen? instance_variable_get instance_variable_set instance_variables is_a?
          method methods private_methods singleton_class
        ],
        Array => %i[
          any? bsearch_index clear concat delete_if each fill flatten index join map pack reject select shift size
          slice! sort_by values_at
        ],
        Binding => %i[local_variable_get local_variables],
        Class => %i[superclass],
        Encoding => %i[name],
        Exception => %i[backtrace cause set_backtrace to_s],
        Float => %i[to_s],
        FrozenError => %i[receiver],
        Hash => %i[clear compare_by_identity delete each_pair fetch flatten key? keys shift size store],
        IO => %i[close write],
        Integer => %i[times to_s],
        KeyError => %i[key receiver],
        MatchData => %i[offset to_a to_s],
        Method => %i[call owner source_location],
        Module => %i[ancestors const_set constants instance_method name prepend],
        Mutex => %i[owned? try_lock unlock],
        NameError => %i[name receiver],
        Proc => %i[call],
        Range => %i[begin end exclude_end?],
        Rational => %i[denominator numerator],
        Regexp => %i[inspect match match?],
        String => %i[<< b byteindex bytesize byteslice bytesplice count encoding end_with? eql? force_encoding
                     replace start_with? unpack unpack1],
        Struct => %i[to_h],
        Data => %i[to_h],
        Symbol => %i[name],
        SyntaxError => %i[path],
        SystemExit => %i[success?],
        Thread => %i[backtrace name status],
        Thread::Backtrace::Location => %i[label lineno path],
        Time => %i[strftime utc? utc_offset],
        TracePoint => %i[binding disable enable parameters raised_exception return_value self],
        UnboundMethod => %i[bind_call source_location],
        BYTECODE => %i[absolute_path each_child label path to_binary]
      }.freeze
      FUNCTIONS = {
        Fiber => %i[blocking current],
        File => %i[binread delete expand_path file? mkfifo],
        GC => %i[start stat],
        IO => %i[for_fd select sysopen],
        Kernel => %i[caller caller_locations],
        Process => %i[pid],
        Ractor => %i[current],
        Thread => %i[current handle_interrupt list main pass],
        TracePoint => %i[new],
        BYTECODE => %i[compile compile_file load_from_binary]
      }.freeze

      METHODS.merge(FUNCTIONS.transform_keys(&:singleton_class)).each do |owner, names|
        source = owner == BasicObject ? Object : owner
        refine(owner) do
          names.each { |name| define_method(:"girb_#{name == :<< ? :append : name}", source.instance_method(name)) }
        end
      end
    end

    using Pinned

    LATER = { Object => :never }.compare_by_identity.freeze

    # For the recorder's longer tasks. None of their errors reaches the program, and an exception that
    # another thread sends, as Timeout does, waits until they are done.
    def self.sheltered
      Thread.girb_handle_interrupt(LATER) do
        yield
      rescue StandardError
        nil
      end
    end
  end
end
