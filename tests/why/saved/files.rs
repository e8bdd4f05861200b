use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use girb_testkit::{Project, Ruby, checkout};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use serde_json::Value;

use super::queries::assert_answers_about_the_shop;
use super::{ask, printed, refusal, rows, shop};
use crate::support::{assert_origin, assert_says, girb, girb_why, project_with, report, run, text};

/// Where the length of the summary stands.
const HEADER_BYTES: usize = 20;

fn fixture() -> PathBuf {
    checkout().join("tests/fixtures/runs/version-1.girbrun")
}

fn listed(project: &Project) -> Vec<Value> {
    serde_json::from_str(&printed(girb(project, &["runs", "list", "--json"]))).unwrap()
}

/// The header with the summary, and the frame.
fn parts(file: &[u8]) -> (&[u8], &[u8]) {
    let length = u32::from_le_bytes(*file[HEADER_BYTES..].first_chunk().unwrap());
    file.split_at(HEADER_BYTES + 4 + length as usize)
}

fn unpacked(file: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    FrameDecoder::new(parts(file).1).read_to_end(&mut body).unwrap();
    body
}

fn with_body(file: &[u8], body: &[u8]) -> Vec<u8> {
    let mut encoder = FrameEncoder::new(parts(file).0.to_vec());
    encoder.write_all(body).unwrap();
    encoder.finish().unwrap()
}

/// If this fails, the format has changed. Once a version is released its file must go on opening, and
/// the change needs a new version. Until then, `GIRB_WRITE_FIXTURE=1` writes the file again.
#[test]
fn a_file_of_version_1_opens() {
    if std::env::var_os("GIRB_WRITE_FIXTURE").is_some() {
        let project = shop(Ruby::newest());
        report(&project, &["cart_test.rb"]);
        fs::copy(listed(&project)[0]["path"].as_str().unwrap(), fixture()).unwrap();
    }
    let (project, path) = (Project::new(Ruby::newest()), fixture().display().to_string());
    assert_origin(&report(&project, &["--run", &path])["failures"][0], "cart.rb:31");
    assert_answers_about_the_shop(&project, &path);
}

#[test]
fn what_is_no_whole_run_is_refused() {
    let (project, good) = (Project::new(Ruby::newest()), fs::read(fixture()).unwrap());
    let changed =
        |at: usize, bytes: &[u8]| [&good[..at], bytes, &good[at + bytes.len()..]].concat();
    let flipped = |at: usize| changed(at, &[good[at] ^ 1]);
    let files = [
        (Vec::new(), "is not a run"),
        (b"puts 1\nputs 2\n".to_vec(), "is not a run"),
        (good[..14].to_vec(), "cut short"),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (good[..good.len() - 8].to_vec(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (flipped(HEADER_BYTES + 12), "damaged"),
        (flipped(good.len() / 2), "damaged"),
        (changed(8, &2_u32.to_le_bytes()), "needs a newer girb"),
        (changed(12, &(8_u64 << 30).to_le_bytes()), "over the limit of 256 MiB"),
        // It unpacks to far more than it says.
        (with_body(&good, &vec![0; 4 << 20]), "damaged"),
    ];
    for (bytes, reason) in files {
        project.write("run", bytes);
        assert_says(&refusal(&project, &["query", "--run", "run", "calls", "add"]), reason);
        assert_says(&refusal(&project, &["why", "--run", "run"]), reason);
    }
    assert_says(&refusal(&project, &["why", "--run", "."]), "is not a run");
    assert_says(&refusal(&project, &["why", "--run", "last"]), "no run is saved");
}

#[test]
fn a_file_with_other_contents_and_a_right_checksum_answers_or_is_refused() {
    let (project, good) = (Project::new(Ruby::newest()), fs::read(fixture()).unwrap());
    let body = unpacked(&good);
    for at in (0..body.len()).step_by(body.len() / 60) {
        let mut body = body.clone();
        body[at] ^= 0x15;
        project.write("run", with_body(&good, &body));
        let output = run(girb(&project, &["query", "--run", "run", "trace", "total"]));
        assert!(matches!(output.status.code(), Some(0 | 2)), "at {at}: {}", text(&output.stderr));
    }
}

#[test]
fn a_file_is_private_and_holds_no_secret() {
    let program = r#"password = "plum9tree"
headers = JSON.parse(File.read("headers.json"))
url = "https://example.test/?p=#{password}&k=#{ENV.fetch("STRIPE_KEY")}"; size = url.size
note = "acme_77aa " + headers["api_key"]
raise "no #{url}"
"#;
    let mut project = project_with(Ruby::newest(), program);
    project.write("headers.json", r#"{"api_key": "fig7bush", "passcode": "q7z"}"#);
    project.write(".girbrc", r"Girb.configure { |c| c.redact = [/acme_\h+/] }");
    project.set_env("STRIPE_KEY", "a1b2c3d4e5f6g7h8i9");
    report(&project, &["ruby", "-rjson", "main.rb", "--password", "pear3wood"]);

    let path = PathBuf::from(listed(&project)[0]["path"].as_str().unwrap());
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&path), mode(path.parent().unwrap())], [0o600, 0o700]);
    assert_eq!(project.read(".girb/runs/.gitignore"), "*\n");
    let contents = text(&unpacked(&fs::read(path).unwrap()));
    assert!(contents.contains("example.test"));
    for secret in ["plum9tree", "fig7bush", "q7z", "a1b2c3d4", "acme_77aa", "pear3wood"] {
        assert!(!contents.contains(secret), "{secret} is in the file");
    }
    let value = |place: &str| rows(&ask(&project, &["values", place]), &["expression", "value"]);
    assert_eq!(value("main.rb:1"), [r#"password = "[redacted: 9 chars]" "[redacted: 9 chars]""#]);
    assert_eq!(value("main.rb:3")[1], "size = url.size 54");
}

#[test]
fn old_runs_go_by_count_and_by_size() {
    let mut project = project_with(Ruby::newest(), "nil.fail");
    let ids = |project: &Project| Vec::from_iter(listed(project).iter().map(|it| it["id"].clone()));
    assert_eq!(report(&project, &["--no-save", "main.rb"])["run"], Value::Null);
    assert!(!project.root().join(".girb").exists());

    project.set_env("GIRB_KEEP_RUNS", "2");
    let [_, second, third] = [(); 3].map(|()| report(&project, &["main.rb"])["run"].clone());
    assert_eq!(ids(&project), [third.clone(), second.clone()]);
    assert_says(&printed(girb(&project, &["runs"])).into(), "1 failure");
    assert_says(&refusal(&project, &["runs", "delete", "last", "other"]), "no run is saved as");
    printed(girb(&project, &["runs", "delete", second.as_str().unwrap()]));
    assert_eq!(ids(&project), [third]);

    project.write(".girbrc", "Girb.configure { |c| c.keep_runs_mb = 0.0001 }");
    let fourth = report(&project, &["main.rb"])["run"].clone();
    assert_eq!(ids(&project), [fourth]);
}

#[test]
fn a_project_that_cannot_be_written_to_still_gets_its_report() {
    let project = project_with(Ruby::newest(), "nil.fail");
    // Unlike a mode, this stops root too.
    project.write(".girb", "");
    let output = run(girb_why(&project, &["--json", "main.rb"]));
    assert_says(&text(&output.stderr).into(), "the run was not saved");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["run"]), (Some(1), &Value::Null));
    assert_eq!(report["failures"][0]["error"]["class"], "NoMethodError");
}
