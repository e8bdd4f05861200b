//! What a method is used for, where that is about more than the objects that it is given: the surroundings
//! of a test, and cost. A method has one use at most, and the first row that fits says which.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::value::{Shape, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Runs its block, or is a method that runs, around each test.
    SetsUp,
    TearsDown,
    /// Replaces the method that its first argument names, for a while.
    Stubs,
    SetsConstant,
    /// Gives the method that its first argument names another meaning, or none.
    Redefines,
    MixesIn,
    /// The file that its first argument or its receiver names.
    WritesFile,
    /// The same, if its mode says so.
    OpensFile,
    /// To its last argument.
    CopiesFile,
    MovesFile,
    RemovesFile,
    ReadsFile,
    ChangesDirectory,
    SetsClock,
    ResetsClock,
    SetsZone,
    SetsLocale,
    Translates,
    /// Goes through its receiver in search of something that an index would find at once.
    Scans,
    /// Makes a collection or a text of its receiver and its argument.
    Joins,
    /// Says how much its receiver holds.
    Measures,
    /// Takes no longer for a large receiver.
    Instant,
    /// Takes long even for small operands.
    Costly,
    Sleeps,
    /// May give something else each time.
    Varies,
    /// Asks the database even when its receiver is loaded.
    AlwaysQueries,
    /// Loads the associations that its arguments name.
    Preloads,
}

use Use::*;

/// The constant or the class of the receiver, or nothing for any.
#[rustfmt::skip]
const ROWS: &[(&str, &str, Use)] = &[
    ("File IO Pathname FileUtils Dir", "write binwrite touch mkdir mkdir_p mkpath makedirs", WritesFile),
    ("File CSV", "open new", OpensFile),
    ("Pathname", "open", OpensFile),
    ("File FileUtils", "cp cp_r copy copy_file install ln_s symlink", CopiesFile),
    ("File FileUtils", "mv move rename", MovesFile),
    ("File Pathname FileUtils Dir", "delete unlink rm rm_f rm_r rm_rf remove remove_entry remove_dir rmdir rmtree", RemovesFile),
    ("File IO Pathname CSV Dir", "read binread readlines foreach glob [] children entries", ReadsFile),
    ("YAML Psych JSON", "load_file safe_load_file unsafe_load_file", ReadsFile),
    ("Dir FileUtils", "chdir cd", ChangesDirectory),
    ("Timecop", "freeze travel scale", SetsClock),
    ("Timecop", "return", ResetsClock),
    ("Time", "zone= zone_default=", SetsZone),
    ("I18n", "locale= default_locale=", SetsLocale),
    ("YAML Psych", "load safe_load unsafe_load dump", Costly),
    ("ERB Tilt Erubi::Engine BCrypt::Password", "new create", Costly),
    ("Regexp", "union", Costly),
    ("Net::HTTP", "get get_response post start", Costly),
    ("Open3", "capture2 capture2e capture3", Costly),
    ("", "setup before_setup after_setup before around let let! subject", SetsUp),
    ("", "teardown before_teardown after_teardown after", TearsDown),
    ("", "stub stubs receive expects stub_const", Stubs),
    ("", "const_set", SetsConstant),
    ("", "alias_method define_method define_singleton_method remove_const remove_method undef_method", Redefines),
    ("", "extend include prepend", MixesIn),
    ("", "travel travel_to freeze_time", SetsClock),
    ("", "travel_back unfreeze_time", ResetsClock),
    ("", "t l translate localize full_messages human_attribute_name number_to_currency", Translates),
    ("Array", "include? member? index find_index rindex assoc delete", Scans),
    ("Hash", "key value? has_value?", Scans),
    ("Array Hash", "find detect any? none? one? select filter find_all count", Scans),
    ("Array Hash String", "+ | merge union", Joins),
    ("", "size length count empty? any? bytesize", Measures),
    ("Array Hash", "[] []= at fetch dig store << push append pop shift unshift first last take", Instant),
    ("Array Hash", "key? has_key? include? member? delete bsearch bsearch_index concat merge! update to_a to_h", Instant),
    ("String", "[] << concat byteslice getbyte start_with? end_with? to_s to_str", Instant),
    ("", "! nil? is_a? kind_of? class freeze frozen? equal? itself tap then respond_to? lazy", Instant),
    ("", "rand random_number sample shuffle now today current clock_gettime uuid hex gets", Varies),
    ("", "where order find_by exists? sum maximum minimum average pluck", AlwaysQueries),
    ("", "system", Costly),
    ("", "sleep", Sleeps),
    ("", "includes preload eager_load", Preloads),
];

static BY_NAME: LazyLock<FxHashMap<&str, Vec<(&str, Use)>>> = LazyLock::new(|| {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for &(owners, names, usage) in ROWS {
        names.split(' ').for_each(|it| index.entry(it).or_default().push((owners, usage)));
    }
    index
});

impl Use {
    /// `owner` is the receiver's name if it is a module, and else its class.
    pub fn of(owner: &str, name: &str) -> Option<Use> {
        let fits = |owners: &str| owners.is_empty() || owners.split(' ').any(|it| it == owner);
        BY_NAME.get(name)?.iter().find(|(owners, _)| fits(owners)).map(|(_, usage)| *usage)
    }

    /// For any receiver.
    pub fn all_of(name: &str) -> impl Iterator<Item = Use> {
        BY_NAME.get(name).into_iter().flatten().map(|(_, usage)| *usage)
    }

    pub fn on(receiver: Option<Value>, name: &str) -> Option<Use> {
        match receiver {
            Some(it) if it.shape() == Shape::Module => Use::of(&it.text(), name),
            Some(it) if it.shape() == Shape::Array => Use::of("Array", name),
            Some(it) if it.shape() == Shape::Hash => Use::of("Hash", name),
            _ => Use::of(receiver.map_or("", Value::class), name),
        }
    }

    pub fn changes_file(self) -> bool {
        matches!(self, WritesFile | OpensFile | CopiesFile | MovesFile | RemovesFile)
    }

    pub fn changes_surroundings(self) -> bool {
        self.changes_file() || matches!(self, ChangesDirectory | SetsClock | ResetsClock)
    }
}
