use std::fs::{self, File};
use std::os::unix::fs::symlink;

use super::plan::Size;
use super::*;

fn project(files: &[&str]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("work/code/app");
    for file in files {
        let path = root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "original").unwrap();
    }
    (folder, root)
}

fn copy_of(root: &Path) -> Scratch {
    Scratch::of(root, &Wanted::default()).unwrap()
}

fn text(path: PathBuf) -> Option<String> {
    fs::read_to_string(path).ok()
}

#[test]
fn bulk_past_its_budget_is_left_out_and_output_is_emptied() {
    let large = ["log/test.log", "video.mp4", "storage/blob", "tmp/uploads/blob"];
    let small = ["node_modules/a/index.js", "tmp/cache/x", ".env", "tmp/pids/.keep"];
    let (_folder, root) = project(&[large, small].concat());
    fs::write(root.join(".gitignore"), "/storage\n/tmp\n.env\n").unwrap();
    for file in large {
        File::options().write(true).open(root.join(file)).unwrap().set_len(65 << 20).unwrap();
    }
    let none = Budgets([Size::default(); 3]);
    let scratch = Scratch::within(&root, &Wanted::default(), none).unwrap();
    assert_eq!(scratch.left_out, ["node_modules", "storage", "video.mp4"].map(|it| root.join(it)));
    let size = |file: &str| scratch.root.join(file).symlink_metadata().ok().map(|it| it.len());
    assert_eq!(["log/test.log", ".env", "tmp/pids/.keep"].map(size), [0, 8, 8].map(Some));
    assert_eq!(["tmp/cache/x", "tmp/uploads/blob", "storage", "node_modules"].map(size), [None; 4]);
}

#[test]
fn an_edited_file_is_copied_whatever_the_budget() {
    let (_folder, root) = project(&["vendor/bundle/gem/b.rb"]);
    let wanted = Wanted { paths: vec![root.join("vendor/bundle/gem/b.rb")], ..Wanted::default() };
    let scratch = Scratch::within(&root, &wanted, Budgets([Size::default(); 3])).unwrap();
    assert_eq!(text(scratch.place_of(&wanted.paths[0])).unwrap(), "original");
}

#[test]
fn no_write_in_the_copy_reaches_an_original() {
    let files = [
        "lib/a.rb",
        "node_modules/widget/state.txt",
        "vendor/bundle/gem/b.rb",
        "../exports/ledger.txt",
        "../../engines/shop/shop.rb",
        "../../store/data.txt",
        "../../secrets.txt",
    ];
    let (_folder, root) = project(&files);
    fs::write(root.join("Gemfile"), r#"gem "shop", path: "../../engines/shop""#).unwrap();
    symlink(root.join("lib"), root.join("absolute")).unwrap();
    symlink("../../store", root.join("data")).unwrap();
    symlink("../../../../secrets.txt", root.join("node_modules/widget/key")).unwrap();
    symlink("../../later.txt", root.join("dangling")).unwrap();
    let scratch = copy_of(&root);
    let links = ["absolute/a.rb", "data/data.txt", "node_modules/widget/key"];
    for path in files.iter().chain(&links) {
        assert!(text(scratch.root.join(path)).is_some(), "{path}");
        fs::write(scratch.root.join(path), "changed").unwrap();
    }
    fs::write(scratch.root.join("dangling"), "new").unwrap();
    assert_eq!(files.map(|it| text(root.join(it)).unwrap()), ["original"; 7]);
    assert!(!root.join("../../later.txt").exists());
    let copy = scratch.root.clone();
    drop(scratch);
    assert!(!copy.exists() && root.join("data/data.txt").exists());
}

#[test]
fn a_path_that_stays_in_the_project_brings_in_no_namesake_outside() {
    let (_folder, root) = project(&["lib/a.rb", "../../lib/other.rb", "../../data/x"]);
    fs::create_dir(root.join("bin")).unwrap();
    let script = "require_relative '../lib/a'\nFile.join(__dir__, '..', '..', '..', 'data')";
    fs::write(root.join("bin/run"), script).unwrap();
    let scratch = copy_of(&root);
    assert_eq!(
        ["../../lib", "../../data/x"].map(|it| scratch.root.join(it).exists()),
        [false, true]
    );
}

#[test]
fn restoring_undoes_every_kind_of_change() {
    let files = ["same_size", "deleted", "replaced", "folder/inner", "linked/inner"];
    let (_folder, root) = project(&files);
    let mut scratch = copy_of(&root);
    let copy = scratch.root.clone();
    fs::write(copy.join("same_size"), "ORIGINAL").unwrap();
    ["deleted", "replaced"].iter().for_each(|it| fs::remove_file(copy.join(it)).unwrap());
    fs::create_dir_all(copy.join("replaced/deep")).unwrap();
    ["folder", "linked"].iter().for_each(|it| fs::remove_dir_all(copy.join(it)).unwrap());
    symlink(root.join("folder"), copy.join("linked")).unwrap();
    fs::write(copy.join("../new"), "").unwrap();
    scratch.restore().unwrap();
    assert_eq!(files.map(|it| text(copy.join(it)).unwrap()), ["original"; 5]);
    assert!(!copy.join("../new").exists() && !copy.join("linked").is_symlink());
}

#[test]
fn only_whole_paths_are_redirected() {
    let (_folder, root) = project(&["Gemfile"]);
    let scratch = copy_of(&root);
    let (from, to) = (root.display(), scratch.root.display());
    let text = format!("-I{from}/lib:{from}:{from}2:/mnt{from}");
    let expected = format!("-I{to}/lib:{to}:{from}2:/mnt{from}");
    assert_eq!(scratch.redirected(text.as_ref()), *expected);
    assert_eq!(scratch.as_original(&expected), text);
}
