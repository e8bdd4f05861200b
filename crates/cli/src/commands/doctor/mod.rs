//! `girb doctor`: checks each part that girb relies on, and says how to mend it.

mod finding;
mod gems;
mod model;
mod ruby;
mod settings;

use std::process::ExitCode;

use girb_safety::gate::Gate;
use girb_target::project::root_of;

use crate::screen;
use finding::{Finding, Health};

#[derive(clap::Args)]
pub struct Args {
    /// Leave out the model, which is otherwise sent two short requests
    #[arg(long)]
    no_model: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = Gate::default();
    gate.learn_environment();
    let mut faults = 0;
    let screen = screen::of_stdout();
    // Each finding is shown at once, as the model may take a while.
    let mut report = |finding: Finding| {
        faults += usize::from(finding.health == Health::Fault);
        // If output fails, so does the verdict's.
        let _ = screen::print(finding.render(&gate, screen));
    };
    let root = root_of(&std::env::current_dir()?);
    let runtime = super::runtime()?;
    runtime.block_on(async {
        let interpreter = ruby::interpreter().await;
        let has_ruby = interpreter.health != Health::Fault;
        report(interpreter);
        if has_ruby {
            let bundle = gems::Bundle::of(&root);
            let (irb, debug, girb) = tokio::join!(
                gems::library(&gems::IRB, bundle.as_ref()),
                gems::library(&gems::DEBUG, bundle.as_ref()),
                gems::other_girbs(bundle.as_ref())
            );
            [irb, debug].into_iter().chain(girb).for_each(&mut report);
        }
        let settings = settings::check(has_ruby, &gate, &mut report).await;
        if let (Some(settings), false) = (settings, args.no_model) {
            model::check(&settings, &gate, &mut report).await;
        }
    });
    let verdict = match faults {
        0 => "No faults.".to_owned(),
        1 => "1 fault.".to_owned(),
        _ => format!("{faults} faults."),
    };
    screen::print(format!("\n{verdict}\n"))?;
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
