//! Checks IRB and the debug gem, and looks for another girb in the way.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Finding;
use super::ruby::{self, Checked};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The girb gem and its providers. They and girb-rs answer to the same `require`.
const ORIGINAL_GEMS: [&str; 3] = ["girb", "girb-ruby_llm", "girb-gemini"];

/// The gems in the project's Gemfile.lock, each with its version.
pub struct Bundle(Vec<(String, String)>);

impl Bundle {
    pub fn of(root: &Path) -> Option<Bundle> {
        let gemfile = env::var_os("BUNDLE_GEMFILE").filter(|path| !path.is_empty());
        let gemfile = gemfile.map_or_else(|| root.join("Gemfile"), PathBuf::from);
        let lock = fs::read_to_string(gemfile.with_added_extension("lock")).ok()?;
        // What a gem depends on is indented further, and a platform follows the version.
        let gems = lock.lines().filter_map(|line| {
            let (name, rest) = line.strip_prefix("    ")?.split_once(" (")?;
            let version = rest.split([')', '-']).next()?;
            (!name.starts_with(' ')).then(|| (name.to_owned(), version.to_owned()))
        });
        Some(Bundle(gems.collect()))
    }

    fn version_of(&self, gem: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == gem).map(|(_, version)| version.as_str())
    }
}

pub struct Library {
    subject: &'static str,
    gem: &'static str,
    /// What stops working under Bundler when the Gemfile lacks the gem.
    needed_for: Option<&'static str>,
}

pub const IRB: Library = Library { subject: "IRB", gem: "irb", needed_for: None };
pub const DEBUG: Library =
    Library { subject: "debug gem", gem: "debug", needed_for: Some("`debugger`") };

pub async fn library(library: &Library, bundle: Option<&Bundle>) -> Finding {
    let Library { subject, gem, needed_for } = *library;
    let Checked::<String> { found, complaints } = ruby::check(gem).await;
    let Some(version) = found.filter(|_| complaints.is_empty()) else {
        let remedy = format!("Run `gem install {gem}`, or under Bundler add it to the Gemfile.");
        return Finding::fault(subject, complaints.join("\n"), &remedy);
    };
    match (bundle.map(|bundle| bundle.version_of(gem)), needed_for) {
        (Some(None), Some(feature)) => Finding::warning(
            subject,
            format!("{version}, but not in the bundle, so {feature} fails under Bundler"),
            &format!("Run `bundle add {gem} --group development,test`."),
        ),
        (Some(Some(bundled)), _) if bundled != version => {
            Finding::good(subject, format!("{version}; the bundle has {bundled}"))
        }
        _ => Finding::good(subject, version),
    }
}

pub async fn other_girbs(bundle: Option<&Bundle>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let bundled = bundle.map_or(&[][..], |bundle| &bundle.0);
    if let Some((listed, _)) = originals_among(bundled) {
        findings.push(Finding::fault(
            "girb",
            format!("the bundle has {listed}, which `require \"girb\"` loads in place of girb-rs"),
            "In the Gemfile, replace these with `gem \"girb-rs\"`. Your settings keep working.",
        ));
    }
    let installed = ruby::check::<Vec<(String, String)>>("gems").await.found.unwrap_or_default();
    if let Some((listed, names)) = originals_among(&installed) {
        findings.push(Finding::fault(
            "girb",
            format!("{listed} is installed, and can take over `require \"girb\"` and `girb`"),
            &format!("Run `gem uninstall {names}`, and then install girb-rs again."),
        ));
    }
    if let Some(bundled) = bundle.and_then(|bundle| bundle.version_of("girb-rs"))
        && bundled != VERSION.replace('-', ".pre.")
    {
        findings.push(Finding::warning(
            "girb",
            format!("this is {VERSION}, and the bundle has girb-rs {bundled}"),
            "Use `bundle exec girb` in this project, or run `bundle update girb-rs`.",
        ));
    }
    // A bare name is looked up on PATH.
    if let Some(core) = env::var_os("GIRB_CORE").map(PathBuf::from)
        && core.components().count() != 1
        && !core.is_file()
    {
        let detail = format!("GIRB_CORE is {core:?}, which is not a file");
        findings.push(Finding::fault("girb", detail, "Unset it, or point it at the girb binary."));
    }
    if findings.is_empty() {
        findings.push(Finding::good("girb", format!("{VERSION}, and no other is in the way")));
    }
    findings
}

/// The original gems among `gems`: as a list with versions, and as arguments for `gem`.
fn originals_among(gems: &[(String, String)]) -> Option<(String, String)> {
    let found = ORIGINAL_GEMS.iter().filter_map(|gem| gems.iter().find(|(name, _)| name == gem));
    let (listed, names): (Vec<String>, Vec<&str>) =
        found.map(|(name, version)| (format!("{name} {version}"), name.as_str())).unzip();
    (!names.is_empty()).then(|| (listed.join(" with "), names.join(" ")))
}
