//! Which lines of a method are shown. A short one is whole, and a long one is the way that the call took.

use rustc_hash::FxHashSet;

use crate::report::SourceLine;

const WHOLE: usize = 9;
/// Beside the first line, and those that open a clause.
const LINES: usize = 13;
/// So many of the wanted lines are shown even if they ran only in another call.
const ALWAYS: usize = 2;
/// Then so many more go before the neighbours of the suspect.
const PREFERRED: usize = 3;
/// A short way is shown with the code around it, where a case may be missing.
const FEWEST: usize = 5;
const CLAUSES: &[&str] = &["else", "when", "in", "rescue", "ensure"];

/// `wanted` are numbers of lines, that of the suspect first.
pub fn excerpt(lines: Vec<SourceLine>, ran: &FxHashSet<u32>, wanted: &[u32]) -> Vec<SourceLine> {
    if lines.len() <= WHOLE {
        return lines;
    }
    let index_of = |line: &u32| lines.binary_search_by_key(line, |it| it.line).ok();
    let has_run = |&index: &usize| ran.is_empty() || ran.contains(&lines[index].line);
    let (always, others) = wanted.split_at(wanted.len().min(ALWAYS));
    let mut seen = FxHashSet::from_iter([0]);
    let mut shown: Vec<usize> =
        always.iter().filter_map(index_of).filter(|&it| seen.insert(it)).collect();
    let others = others.iter().filter_map(index_of).filter(has_run);
    shown.extend(others.filter(|&it| seen.insert(it)).take(PREFERRED));
    let suspect = wanted.first().and_then(index_of).unwrap_or(0);
    let mut nearest: Vec<usize> = (0..lines.len()).collect();
    // What led to the suspect tells more than what followed it.
    nearest.sort_by_key(|&it| if it < suspect { suspect - it } else { 2 * (it - suspect) });
    let way = nearest.iter().copied().filter(has_run);
    shown.extend(way.filter(|&it| seen.insert(it)).take(LINES - shown.len()));
    let around = nearest.into_iter().filter(|&it| !is_end(&lines[it]) && seen.insert(it));
    shown.extend(around.take(FEWEST.saturating_sub(shown.len())));
    let clauses: Vec<usize> = shown.iter().filter_map(|&it| clause_around(&lines, it)).collect();
    let shown: FxHashSet<usize> = shown.into_iter().chain(clauses).chain([0]).collect();
    let mut has_skipped = false;
    let kept = lines.into_iter().enumerate().filter_map(|(index, line)| {
        if !shown.contains(&index) {
            has_skipped |= !is_end(&line);
            return None;
        }
        Some(SourceLine { follows_gap: std::mem::take(&mut has_skipped), ..line })
    });
    kept.collect()
}

fn is_end(line: &SourceLine) -> bool {
    line.text.trim() == "end"
}

/// A line such as `else` has no step, and without it the lines below seem to be of the clause before.
fn clause_around(lines: &[SourceLine], index: usize) -> Option<usize> {
    let outer = lines[..index].iter().rposition(|it| it.margin() < lines[index].margin())?;
    CLAUSES.contains(&lines[outer].text.split_whitespace().next()?).then_some(outer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(source: &str, ran: &[u32], wanted: &[u32]) -> String {
        let lines = source.lines().zip(1..).map(|(text, line)| SourceLine {
            line,
            text: text.to_owned(),
            value: None,
            follows_gap: false,
        });
        let lines = excerpt(lines.collect(), &ran.iter().copied().collect(), wanted);
        let marks =
            lines.iter().map(|it| format!("{}{}", if it.follows_gap { "…" } else { "" }, it.line));
        marks.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_long_method_shows_the_way_that_the_call_took() {
        let source = "def a\n if b\n  c\n  d\n else\n  e\n end\n f\n if g\n  h\n end\nend";
        assert_eq!(shown(source, &[1, 2, 6, 8, 9, 10], &[6]), "1 2 …5 6 8 9 10");
        assert_eq!(shown(source, &[1, 2, 6, 8, 9], &[6, 3]), "1 2 3 …5 6 8 9");
        assert_eq!(shown(source, &[1, 2], &[2]), "1 2 3 4 5 6");
        assert_eq!(shown("def a\n b if c\n d\nend", &[1, 2], &[2]), "1 2 3 4");
    }

    #[test]
    fn lines_that_the_failure_depends_on_go_before_the_suspects_neighbours() {
        let (source, all) = (format!("def a\n{}end", " b\n".repeat(40)), Vec::from_iter(1..=41));
        assert_eq!(shown(&source, &all, &[30, 30, 3]), "1 …3 …22 23 24 25 26 27 28 29 30 31 32 33");
        assert_eq!(shown(&source, &[], &[2]), "1 2 3 4 5 6 7 8 9 10 11 12 13 14");
    }
}
