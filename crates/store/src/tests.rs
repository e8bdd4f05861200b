use std::os::unix::fs::PermissionsExt;

use girb_safety::Redactor;
use girb_safety::gate::{Gate, Redactable};
use tempfile::TempDir;

use super::*;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    count: u32,
}

impl Document for Tally {
    const FOLDER: &str = "tallies";
    const VERSION: u64 = 1;
}

impl Redactable for Tally {
    fn redact(&mut self, _: &Redactor) {}
}

fn store() -> (TempDir, Store<Tally>) {
    let root = TempDir::new().unwrap();
    let store = Store::in_project(root.path());
    (root, store)
}

fn increment(store: &Store<Tally>, id: &str) -> Result<Tally, StoreError> {
    store.update(id, |tally| {
        Gate::default().pass(Tally { count: tally.unwrap_or_default().count + 1 })
    })
}

fn plant(store: &Store<Tally>, id: &str, content: &str, idle_days: u64) -> PathBuf {
    let path = store.path(id).unwrap();
    fs::create_dir_all(&store.folder).unwrap();
    fs::write(&path, content).unwrap();
    let time = SystemTime::now() - Duration::from_secs(idle_days * 86_400);
    File::open(&path).unwrap().set_modified(time).unwrap();
    path
}

#[test]
fn a_file_is_versioned_and_private() {
    let (_root, store) = store();
    increment(&store, "注文 12").unwrap();
    let path = store.path("注文 12").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "{\n  \"version\": 1,\n  \"count\": 1\n}");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_save_clears_away_the_drafts_of_killed_processes() {
    let (_root, store) = store();
    increment(&store, "a").unwrap();
    fs::write(store.folder.join(".a.json.x1Y2z3"), "{").unwrap();
    increment(&store, "a").unwrap();
    let mut names: Vec<_> =
        store.folder.read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".gitignore", ".lock", "a.json"]);
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let (_root, store) = store();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| _ = increment(&store, "a").unwrap()));
        }
    });
    assert_eq!(store.read("a").unwrap(), Some(Tally { count: 40 }));
}

#[test]
fn an_id_cannot_leave_the_folder() {
    let (root, store) = store();
    for id in ["../../package", "/a", "a/b", "a\\b", "..", ".lock", "", "a\0", &"a".repeat(129)] {
        assert!(matches!(increment(&store, id), Err(StoreError::InvalidId(_))), "{id:?}");
        assert!(matches!(store.delete(id), Err(StoreError::InvalidId(_))), "{id:?}");
    }
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn each_damaged_file_is_kept() {
    let (_root, store) = store();
    let contents = ["{\"version\": 1, \"cou", "", "{\"version\": 1}", "{\"count\": 1}"];
    let set_aside = contents.map(|content| {
        plant(&store, "a", content, 0);
        match increment(&store, "a") {
            Err(StoreError::SetAside { moved_to, .. }) => moved_to,
            other => panic!("{other:?}"),
        }
    });
    assert_eq!(set_aside.map(|path| fs::read_to_string(path).unwrap()), contents);
    assert_eq!(increment(&store, "a").unwrap().count, 1);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let (_root, store) = store();
    File::create(plant(&store, "a", "", 0)).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(store.open("a").unwrap_err().to_string().ends_with("over the limit of 64 MiB"));
}

#[test]
fn only_idle_files_of_our_own_expire() {
    let (_root, store) = store();
    let ours = r#"{"version": 1, "count": 1}"#;
    plant(&store, "fresh", ours, 6);
    plant(&store, "idle", ours, 8);
    plant(&store, "opened", ours, 9);
    plant(&store, "newer", r#"{"version": 2}"#, 10);
    plant(&store, "damaged", "{", 11);
    store.expire(Some(7.0), "opened").unwrap();
    let ids: Vec<String> = store.list().unwrap().into_iter().map(|entry| entry.id).collect();
    assert_eq!(ids, ["fresh", "opened", "newer", "damaged"]);
}
