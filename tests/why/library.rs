//! The recorder as other commands use it.

use std::ffi::OsString;

use girb_recorder::{Options, Run, Status};
use girb_testkit::{Project, Ruby};

use crate::support::project_with;

pub fn options(project: &Project) -> Options {
    girb_target::embedded::install(girb_testkit::ruby_files());
    // The library adds to its caller's environment, so `env` is told to drop the rest.
    let keep = r#"exec env -i RUBYOPT="$RUBYOPT" RUBYLIB="$RUBYLIB" GIRB_RECORDER="$GIRB_RECORDER" "$0" main.rb"#;
    let command: [OsString; 4] =
        ["sh".into(), "-c".into(), keep.into(), Ruby::newest().executable.clone().into()];
    Options::new(command, project.root())
}

#[tokio::test]
async fn the_report_is_ready_while_the_failed_process_lives() {
    let program = "Girb::Recorder.after_failure { |error| File.write('pid', $$); sleep }\nlimit = 2 + 3\nbad = nil\nbad.clamp(limit)";
    let project = project_with(Ruby::newest(), program);
    let mut run = Run::start(options(&project)).expect("it starts");
    girb_testkit::wait_until("it fails", || project.root().join("pid").exists());
    let recorded = run.so_far().await;
    assert_eq!((recorded.report.status, recorded.report.exit_code), (Status::Failed, None));
    assert_eq!(recorded.report.failures[0].origin.as_ref().map(|it| it.location.line), Some(3));

    let limit = recorded.recording.provenance("limit").expect("it was recorded");
    assert_eq!((limit.value.as_str(), limit.origin.map(|it| it.location.line)), ("5", Some(2)));
    assert!(recorded.recording.provenance("never").is_none());

    run.signal(nix::sys::signal::SIGKILL);
    assert_eq!(run.finish().await.expect("it ends").report.signal.as_deref(), Some("SIGKILL"));
}

#[tokio::test]
async fn a_read_of_what_a_library_made_is_no_origin() {
    let program = r#"require "json"
        require "uri"
        config = JSON.parse('{"db": {"port": 5432}}')
        port = config["db"]["port"]
        user = config["user"]
        host = URI("http://example.test").host
        limit = Float::MAX
        own = { size: 2 + 3 }
        size = own[:size]
        raise "stop""#;
    let project = project_with(Ruby::newest(), program);
    let mut run = Run::start(options(&project)).expect("it starts");
    let recording = run.finish().await.expect("it ends").recording;
    let ask = |name| recording.provenance(name).expect("it was recorded");

    for (name, entry) in [("port", "main.rb:3"), ("host", "main.rb:6"), ("limit", "main.rb:7")] {
        let found = ask(name);
        let note = found.note.unwrap_or_default();
        assert!(found.origin.is_none(), "{name}: {:?}", found.origin);
        assert!(note.contains("came from a library") && note.ends_with(entry), "{name}: {note}");
    }
    for (name, line) in [("config", 3), ("user", 5), ("size", 8)] {
        let found = ask(name);
        assert_eq!((found.origin.map(|it| it.location.line), found.note), (Some(line), None));
    }
}
