//! A recorded program behaves as an unrecorded one does.

use girb_testkit::{Project, Ruby};

use crate::support::{assert_says, both_parsers, project_with, report, run, text};

#[track_caller]
fn assert_undisturbed(project: &Project, flags: &[&str]) -> String {
    let mut plain = project.command("ruby");
    plain.args(["-w", "main.rb"]);
    let plain = run(plain);
    let recorded = report(project, &[flags, &["ruby", "-w", "main.rb"]].concat());
    assert_eq!(recorded["stdout"].as_str(), Some(&*text(&plain.stdout)));
    // Until Ruby 3.4, error_highlight repeats a file's warnings as it parses the file again.
    let stderr = text(&plain.stderr);
    let stderr: String =
        stderr.split_inclusive('\n').filter(|line| !line.starts_with("(none):")).collect();
    assert_eq!(recorded["stderr"].as_str(), Some(&*stderr));
    assert_eq!(recorded["exit_code"].as_i64(), plain.status.code().map(i64::from));
    assert_eq!(recorded["notes"].as_array().map(Vec::len), Some(0), "{}", recorded["notes"]);
    text(&plain.stdout)
}

#[test]
fn awkward_syntax_means_the_same() {
    for ruby in Ruby::all() {
        let output =
            assert_undisturbed(&project_with(ruby, include_str!("programs/syntax.txt")), &[]);
        assert!(output.ends_with("[[:leaving, NoMethodError], {}, nil]\n"), "{output}");
    }
}

#[test]
fn a_variable_is_not_read_before_ruby_knows_it() {
    let program = r#"
        def first(seen) = (seen.size; later = seen unless later; later)
        def second = (own = own; own)
        def third(list) = (count = list.size while !count; count)
        def fourth(text) = (text.size; word if /(?<word>\w+)/ =~ text; word)
        def fifth(kept) = (kept = kept.succ; [kept, -2 ** 2, 1.5, :a, self.class])
        p first([1]), second, third([2]), (fourth("ab") rescue $!.class), fifth(1)
        exit 3"#;
    for ruby in both_parsers() {
        let output = assert_undisturbed(&project_with(ruby, program), &[]);
        assert_eq!(output, "[1]\nnil\n1\nNameError\n[2, -4, 1.5, :a, Object]\n");
    }
}

#[test]
fn large_libraries_do_the_same() {
    for ruby in both_parsers() {
        // The last line fails, so that the report would tell of a file that was not recorded.
        let program = format!("{}exit 3\n", include_str!("programs/libraries.rb"));
        let output = assert_undisturbed(&project_with(ruby, &program), &["--into", "all"]);
        assert!(output.contains("Unclosed quoted field") && output.contains("= Head"), "{output}");
    }
}

#[test]
fn errors_point_at_the_same_columns() {
    let program = r#"
        def area(width, height) = width * height
        def report
          yield
        rescue StandardError => error
          puts error.detailed_message(highlight: false), error.backtrace
        end
        list = [1, nil]
        report { list.last.size }
        report { list[1][0] }
        report { list[1] + list[0] }
        report { list[0] + list[1] }
        report { list.last.name = 1 }
        report { list[1] += 1 }
        report { list.first(list.last) }
        report { area(list) }
        report { missing(list) }
        report { list.size + Missing }
        report { list
          .last
          .size }
        require_relative "other"
    "#;
    for ruby in Ruby::all() {
        let project = project_with(ruby, program);
        project.write("other.rb", "[1].each { |n| n.times { n.upcase } }");
        assert!(assert_undisturbed(&project, &[]).contains("^^^^^"));
    }
}

#[test]
fn the_process_looks_the_same_from_inside() {
    let program = r#"
        p Thread.list.size, Thread.current.keys, defined?(JSON), defined?(Socket), Gem.loaded_specs.keys.sort
        p Process.waitall, Object.ancestors, global_variables.size
        require "weakref"
        references = Array.new(200) { WeakRef.new(Object.new) }
        GC.start
        p references.count(&:weakref_alive?) < 100
        Process.setrlimit(:NOFILE, 400)
        p 3000.times.sum { File.open(__FILE__).size }
        $VERBOSE = nil
        def double(n) = n * 2
        ractor = Ractor.new(4) { |n| double(n) }
        p ractor.respond_to?(:value) ? ractor.value : ractor.take
    "#;
    for ruby in both_parsers() {
        assert!(assert_undisturbed(&project_with(ruby, program), &[]).ends_with("\n8\n"));
    }
}

#[test]
fn odd_encodings_and_exceptions_from_other_threads_reach_the_program_unchanged() {
    let program = r#"
        require "timeout"
        def busy(count) = count.times { |n| "row #{n}".size }
        $VERBOSE = nil
        Encoding.default_external = Encoding::UTF_16LE
        busy(5000)
        GC.start
        Encoding.default_external = Encoding::UTF_8
        p(Array.new(20) { Timeout.timeout(0.01, IOError) { loop { busy(10); GC.start } } rescue $!.class }.uniq)
    "#;
    for ruby in both_parsers() {
        assert_eq!(
            assert_undisturbed(&project_with(ruby, program), &["--timeout", "60"]),
            "[IOError]\n"
        );
    }
}

#[test]
fn an_update_that_no_thread_can_interrupt_loses_nothing() {
    let program = "@sum = $sum = sum = 0
        sums, one = Hash.new(0), 1
        stop = Process.clock_gettime(Process::CLOCK_MONOTONIC) + 2
        threads = Array.new(3) do
          Thread.new do
            Thread.current.priority = -3
            (1..).find do
              @sum += 1
              $sum = ($sum + one) * 1
              sum += one
              sums[:all] += one
              Process.clock_gettime(Process::CLOCK_MONOTONIC) > stop
            end
          end
        end
        turns = threads.sum(&:value)
        p [@sum, $sum, sum, sums[:all]].map { |total| turns - total }";
    let project = project_with(Ruby::newest(), program);
    assert_eq!(assert_undisturbed(&project, &[]), "[0, 0, 0, 0]\n");
}

#[test]
fn the_operators_that_the_recorder_uses_may_be_refined_and_reopened() {
    let program = "module Words\n  refine(Integer) { def +(other) = \"plus #{other}\" }\nend
        $VERBOSE = nil
        class Array\n  alias add <<\n  def <<(element) = add(element)\nend
        require_relative 'other'
        p [1] << 2";
    for ruby in both_parsers() {
        let project = project_with(ruby, program);
        project.write("other.rb", "using Words\np 1 + 2");
        assert_eq!(assert_undisturbed(&project, &[]), "\"plus 2\"\n[1, 2]\n");
    }
}

#[test]
fn coverage_counts_the_same() {
    let program = r#"
        require "coverage"
        Coverage.start(:all)
        require_relative "other"
        show = lambda do |result|
          p result[:lines], result[:methods].map { |key, count| [*key.drop(1), count] }.sort
          p result[:branches].map { |key, targets| [key, targets.values] }
        end
        show.call(Coverage.peek_result.values.last)
        Coverage.result(stop: false, clear: true)
        sign(-4)
        show.call(Coverage.result.values.last)
        sign(nil)
    "#;
    for ruby in Ruby::all() {
        let project = project_with(ruby, program);
        project.write("other.rb", include_str!("programs/measured.txt"));
        assert!(assert_undisturbed(&project, &[]).contains("[:\"&.\", "));
        assert_eq!(report(&project, &["main.rb"])["failures"][0]["origin"]["line"], 13);
    }
}

#[test]
fn the_recorder_calls_nothing_that_the_program_has_redefined() {
    let program = r#"
        require "erb"
        require "minitest/autorun"
        require_relative "vendor/spy"
        require_relative "other"
        class SpiedTest < Minitest::Test
          def test_passing = assert_equal(3, 3000.times.map { |n| "row #{n}" }.first(3).size)
          def test_template = ERB.new("<%= Thread.new { GC.start }.value.size %>").result
          def test_values = [Time.now, 1.5, 1..2, 2**70, 1r, /a/, Pair.new({ "a" => :b }), self].fetch(9)
        end
    "#;
    for ruby in Ruby::all() {
        let project = project_with(ruby, program);
        project.write("vendor/spy.rb", include_str!("programs/spy.rb"));
        project.write("other.rb", "Pair = Struct.new(:left)");
        let report = report(&project, &["main.rb"]);
        assert_says(&report["stdout"], "3 runs, 1 assertions, 0 failures, 2 errors");
        assert!(
            !report["stdout"].to_string().contains("the recorder called"),
            "{}",
            report["stdout"]
        );
        assert_eq!(report["failures"].as_array().map(Vec::len), Some(2), "{report:#}");

        // The spy does see a call from there.
        project.write("vendor/girb/recorder/x.rb", "[].first");
        project.write("other.rb", "require_relative 'vendor/girb/recorder/x'");
        assert_says(
            &crate::support::report(&project, &["main.rb"])["stdout"],
            "the recorder called Array#first",
        );
    }
}
