//! `girb man`: one manual page for every command, made from the same text as `--help`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::screen;

const CLOSING_SECTIONS: &str = include_str!("closing.roff");

pub fn run(girb: Command) -> anyhow::Result<ExitCode> {
    let mut girb = girb.disable_help_subcommand(true);
    girb.build();
    let mut page = Vec::new();
    let man = Man::new(girb.clone()).title("GIRB");
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    write_examples(&girb, &mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    write_subcommands(&girb, &mut page)?;
    page.extend(CLOSING_SECTIONS.as_bytes());
    screen::print(&page)?;
    Ok(ExitCode::SUCCESS)
}

fn write_subcommands(parent: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let man = Man::new(command.clone().mut_arg("help", |help| help.hide(true)));
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(page, ".SS {}", command.get_bin_name().unwrap_or_default())?;
        // What would be the sections of a page of its own are paragraphs here.
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
        write_examples(command, page)?;
        write_subcommands(command, page)?;
    }
    Ok(())
}

fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let Some(examples) = command.get_after_help() else { return Ok(()) };
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []).text([roman(examples.to_string())]).control("fi", []);
    roff.to_writer(page)
}
