//! Loads `.girbrc` and checks the settings, as a question would.

use girb_protocol::extensions::Configuration;
use girb_safety::gate::Gate;
use girb_toolbox::settings::{Settings, teach};

use super::Finding;
use super::ruby::{self, Checked};

const MEND: &str = "Correct it in .girbrc or the environment, and run `girb doctor` again.";

/// Returns the settings in effect, unless they are too wrong to use.
pub async fn check(
    has_ruby: bool,
    gate: &Gate,
    report: &mut impl FnMut(Finding),
) -> Option<Settings> {
    let Checked { found, mut complaints } = match has_ruby {
        true => ruby::check::<(Option<String>, Configuration)>("girbrc").await,
        false => Checked { found: None, complaints: Vec::new() },
    };
    let (path, configuration) =
        found.unwrap_or_else(|| (None, girb_toolbox::settings::configuration_without_ruby()));
    let taught = teach(&configuration, gate).map_err(|error| format!("c.redact: {error}"));
    let settings = Settings::resolve(&configuration).map_err(|error| error.to_string());
    let settings = settings.and_then(|settings| taught.map(|()| settings));
    complaints.extend(configuration.problems);
    complaints.extend(settings.as_ref().err().cloned());
    if complaints.is_empty() {
        let source = path.unwrap_or_else(|| "the environment, with no .girbrc".to_owned());
        report(Finding::good("Settings", format!("from {source}")));
    }
    complaints.into_iter().for_each(|problem| report(Finding::fault("Settings", problem, MEND)));
    settings.ok().filter(|_| configuration.unloaded.is_none())
}
