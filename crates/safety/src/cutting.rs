//! Makes text shorter, between characters and with a sign that it was.

/// The start of `text`, in about `limit` bytes.
pub fn clipped(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit)])
}

/// The two ends of `text`, of `kept` bytes in all, around `note`. The start gets twice the room of the end.
pub fn ends_around(text: &str, kept: usize, note: &str) -> String {
    if text.len() <= kept {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(kept * 2 / 3)];
    let tail = &text[text.ceil_char_boundary(text.len() - kept / 3)..];
    format!("{head}{note}{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_is_cut_in_two() {
        assert_eq!([clipped("名前", 6), clipped("名前", 5)], ["名前", "名…"]);
        assert_eq!(
            [18, 13].map(|it| ends_around("一二三四五六", it, "|")),
            ["一二三四五六", "一二|六"]
        );
    }
}
