use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use girb_target::files::LocalFiles;

use super::*;

fn file(bytes: &[u8]) -> Change {
    Change {
        path: "a".into(),
        name: "a.rb".into(),
        before: Some(bytes.into()),
        after: bytes.into(),
    }
}

fn edited(bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
    let mut change = file(bytes);
    change.replace(old, new).map(|()| change.after).map_err(|error| error.problem)
}

fn overwritten(bytes: &[u8], content: &str) -> Result<Vec<u8>, String> {
    let mut change = file(bytes);
    change.overwrite(content).map(|()| change.after).map_err(|error| error.problem)
}

fn edit(path: &str, old: &str, new: &str) -> Edit {
    Edit { path: path.into(), old: old.into(), new: new.into() }
}

#[test]
fn line_ends_are_kept() {
    assert_eq!(edited(b"a\r\nb\r\nc", "a\nb", "x\ny\nz").unwrap(), b"x\r\ny\r\nz\r\nc");
    assert_eq!(edited(b"a\r\nb\r\n", "b", "b\nc").unwrap(), b"a\r\nb\r\nc\r\n");
    assert_eq!(edited(b"a\nb\r\nc\r\n", "b\nc", "B\nC").unwrap(), b"a\nB\r\nC\r\n");
    assert_eq!(edited(b"a\nb\r\nc\r\n", "a\nb", "A\nB").unwrap(), b"A\nB\r\nc\r\n");
    assert_eq!(overwritten(b"a\r\n", "a\r\nb\n").unwrap(), b"a\r\nb\r\n");
}

#[test]
fn encodings_are_kept() {
    let shift_jis = b"# coding: shift_jis\n\x96\xBC = 1\n";
    assert_eq!(edited(shift_jis, "名 = 1", "前").unwrap(), b"# coding: shift_jis\n\x91\x4F\n");
    assert!(edited(shift_jis, "1", "'😀'").unwrap_err().contains("Shift_JIS"));
    assert_eq!(edited(b"\xEF\xBB\xBFa", "a", "é").unwrap(), b"\xEF\xBB\xBF\xC3\xA9");
    assert!(edited(b"\xFF\xFEa\0b\0", "b", "c").unwrap_err().contains("exactly in UTF-16LE"));
    assert!(overwritten(b"\xFE\xFF\0a", "b").unwrap_err().contains("exactly in UTF-16BE"));
    // Shift_JIS has two codes for this character, and the encoder writes the other.
    let twice = b"# coding: shift_jis\n\x87\x90 = 1\n";
    assert!(edited(twice, "1", "2").unwrap_err().contains("exactly in Shift_JIS"));
}

#[test]
fn bytes_that_are_not_text_are_never_lost() {
    let declared = b"# coding: iso-8859-1\ncaf\xE9 = 1";
    assert_eq!(edited(declared, "= 1", "= 2").unwrap(), b"# coding: iso-8859-1\ncaf\xE9 = 2");
    assert!(edited(b"caf\xE9 = 1", "= 1", "= 2").unwrap_err().contains("line 1 is not valid"));
    assert!(edited(b"caf\xE9 = 1", "1", "'é'").unwrap_err().contains("`# coding:` comment"));
    assert!(overwritten(b"caf\xE9", "caf\u{FFFD} more").unwrap_err().contains("not valid"));
    assert!(overwritten(b"caf\xE9", "café").unwrap_err().contains("not valid"));
    assert!(overwritten(b"\x7FELF\0\xB0", "text").unwrap_err().contains("binary"));
}

#[test]
fn an_unclear_match_is_refused() {
    assert!(edited(b"x\ny\nx\n", "x", "z").unwrap_err().contains("at lines 1, 3"));
    assert!(edited(b"end\nend\nend\n", "end\nend", "z").unwrap_err().contains("at lines 1, 2"));
    assert!(edited(b"a  = 1", "a = 1", "z").unwrap_err().contains("other whitespace"));
    assert!(edited(b"a", "", "z").unwrap_err().contains("is empty"));
}

#[test]
fn a_redaction_mark_is_not_written() {
    let line = girb_safety::Redactor::default().redact("password = \"hunter2hunter2\"\n");
    assert!(overwritten(b"password = 1\n", &line).unwrap_err().contains("redaction mark"));
    assert!(edited(b"a\n", "a", &line).unwrap_err().contains("redaction mark"));
    assert!(edited(format!("{line}a\n").as_bytes(), "a\n", "b\n").is_ok());
}

#[tokio::test]
async fn edits_are_applied_in_order_through_links_and_keep_the_mode() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("real.rb"), "one\n").unwrap();
    fs::set_permissions(at("real.rb"), fs::Permissions::from_mode(0o751)).unwrap();
    symlink("real.rb", at("a.rb")).unwrap();
    let edits = [edit("a.rb", "one", "two"), edit("new/b.rb", "", "b\n"), edit("a.rb", "tw", "g")];
    let changes = plan(&edits, at, &LocalFiles).await.unwrap();
    assert_eq!(
        diff(&changes),
        "--- a/a.rb\n+++ b/a.rb\n@@ -1 +1 @@\n-one\n+go\n\
         --- /dev/null\n+++ b/new/b.rb\n@@ -0,0 +1 @@\n+b\n"
    );
    apply(&changes, &LocalFiles).await.unwrap();
    assert_eq!(fs::read_to_string(at("real.rb")).unwrap(), "go\n");
    assert_eq!(fs::metadata(at("real.rb")).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(at("a.rb").is_symlink());
    assert_eq!(fs::read_to_string(at("new/b.rb")).unwrap(), "b\n");
}

#[tokio::test]
async fn a_failure_leaves_every_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("a"), "a").unwrap();
    fs::write(at("b"), "b").unwrap();
    let changes = plan(&[edit("a", "a", "A"), edit("b", "b", "B")], at, &LocalFiles).await.unwrap();

    fs::write(at("b"), "newer").unwrap();
    assert!(apply(&changes, &LocalFiles).await.unwrap_err().problem.contains("changed meanwhile"));
    fs::write(at("b"), "b").unwrap();
    fs::set_permissions(at("b"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(apply(&changes, &LocalFiles).await.unwrap_err().to_string(), "b: it is read-only");
    assert_eq!(fs::read_to_string(at("a")).unwrap(), "a");
}
