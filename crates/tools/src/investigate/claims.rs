//! Tells the claims that rest on something that girb recorded from those that are only asserted.

use serde::Serialize;

use super::investigation::Investigation;

#[derive(Debug, Serialize)]
pub(crate) struct Claim {
    pub claim: String,
    /// `step 2`, or `expert`.
    pub by: String,
    /// The recorded observations that it cites. An id that girb never gave out does not count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<String>,
}

/// The observed claims, and the asserted ones.
pub(crate) fn claims(investigation: &Investigation) -> (Vec<Claim>, Vec<Claim>) {
    let mut claims: Vec<Claim> = Vec::new();
    let mut add = |text: &str, support: &str, by: String| {
        if text.trim().is_empty() || claims.iter().any(|known| known.claim == text.trim()) {
            return;
        }
        let ids = investigation.observations.iter().map(|it| it.id.clone());
        let observations = ids.filter(|id| support.contains(id)).collect();
        claims.push(Claim { claim: text.trim().to_owned(), by, observations });
    };
    for step in &investigation.steps {
        for sentence in sentences(&step.findings) {
            add(sentence, sentence, format!("step {}", step.number));
        }
    }
    let concluding =
        investigation.steps.iter().rev().find_map(|it| Some((it, it.hypothesis.as_ref()?)));
    if let Some((step, hypothesis)) = concluding {
        add(hypothesis, hypothesis, format!("step {}", step.number));
    }
    for hypothesis in investigation.expert_hypotheses() {
        let cause = hypothesis["root_cause"].as_str().unwrap_or_default();
        add(cause, &format!("{cause} {}", hypothesis["evidence"]), "expert".to_owned());
    }
    claims.into_iter().partition(|claim| !claim.observations.is_empty())
}

/// A citation after the full stop, as in `It is nil. (obs-1a2b3c)`, stays with its sentence.
fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for mut rest in text.lines() {
        loop {
            let ends = rest.match_indices(". ").chain(rest.match_indices('。'));
            let ends = ends.map(|(start, mark)| start + mark.len());
            let starts_anew = |end: &usize| {
                rest[*end..]
                    .starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase())
            };
            let Some(end) = ends.filter(starts_anew).min() else { break };
            sentences.push(&rest[..end]);
            rest = &rest[end..];
        }
        sentences.push(rest);
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_are_split_where_a_new_sentence_begins() {
        assert_eq!(
            sentences(
                "It is nil, e.g. at a.rb:3. (obs-1) So. The key is a String\n空です。型が違う。"
            ),
            [
                "It is nil, e.g. at a.rb:3. (obs-1) So. ",
                "The key is a String",
                "空です。",
                "型が違う。"
            ]
        );
    }
}
