use proptest::prelude::*;

use super::*;

fn render(screen: Screen, markdown: &str) -> String {
    let mut stream = MarkdownStream::new(screen);
    stream.push(markdown) + &stream.finish()
}

fn plain(width: usize, markdown: &str) -> String {
    render(Screen { width: Some(width), color: false }, markdown)
}

/// Coloured output, with each styled stretch written as `«code:text»`.
fn coloured(markdown: &str) -> String {
    let output = render(Screen { width: Some(200), color: true }, markdown).replace("\x1b[0m", "»");
    let readable = |styled: &str| styled.replacen('m', ":", 1);
    let mut pieces = output.split("\x1b[");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| format!("{text}«{}", readable(piece)))
}

#[test]
fn words_appear_as_they_arrive() {
    let mut stream = MarkdownStream::new(Screen { width: Some(80), color: false });
    assert_eq!(stream.push("The value is ni"), "The value is");
    assert_eq!(stream.push("l in `row[:a]` "), " nil in `row[:a]`");
    assert_eq!(stream.push("here.\n- 原因は"), " here.\n• 原因");
    assert_eq!(stream.push("\n```ruby\na\nb"), "は\n```ruby\na\n");
    assert_eq!(stream.finish(), "b\n");
    assert_eq!(stream.finish(), "");
    assert_eq!(stream.push("\n\n- next "), "• next");
}

#[test]
fn a_mark_that_never_closes_holds_little_back() {
    let mut stream = MarkdownStream::new(Screen { width: Some(500), color: true });
    let text = format!("pass *args {}", "on ".repeat(40));
    assert_eq!(stream.push(&text), text.trim_end());
}

#[test]
fn styles_inline_markup() {
    for (markdown, expected) in [
        ("**a** *b* _c_ ~~d~~ `e`", "«1:a» «3:b» «3:c» «9:d» «36:e»"),
        ("**Cause:** (`a*b`), `` `x` ``", "«1:Cause:» («36:a*b»), «36:`x`»"),
        ("**`a**b`**", "«1:«36:a**b»"),
        ("これは**重要**です", "これは«1:重»«1:要»です"),
        ("see [docs](https://a.dev/x_(y)).", "see «4:docs» «2:(https://a.dev/x_(y))»."),
        ("[a.rb](a.rb)", "«4:a.rb»"),
        ("### Fix", "«1:Fix»"),
        ("a\\_b \\d", "a_b \\d"),
    ] {
        assert_eq!(coloured(markdown).trim_end(), expected);
    }
}

#[test]
fn ruby_in_prose_survives() {
    for text in [
        "snake_case_name and _id or find_by_",
        "a * b * c and 2**3**4 and a*b*c",
        "def call(*args, **opts, &block) or (*rest, **kw)",
        "__END__ and __method__ and _1 + _2",
        "#<User id: 1> is an Array<String> &amp; <b>",
        "#call takes rows[0](x) and [1, 2](3)",
        "app/**/*.rb and lib/**/*.rb or *.rb and *.erb, COUNT(*) or COUNT(*)",
        "=> 1",
        ">> x ~> 1.0",
        "|a, b| a + b",
        "-1 and an unclosed ` or **",
        "3.14 is [a",
    ] {
        assert_eq!(coloured(text), format!("{text}\n"));
    }
}

#[test]
fn nothing_is_lost_without_colour() {
    let markdown = "## Cause\n\n**`a`** is *nil*.\n\n```ruby\nif a\n\n\n  b\nend\n```\n";
    assert_eq!(plain(40, markdown), markdown);
}

#[test]
fn a_pipe_gets_the_source_made_visible() {
    let screen = Screen { width: None, color: false };
    assert_eq!(render(screen, "- **a**\r\n\n\n| \x1b[2J\rb"), "- **a**\n\n\n| \\e[2J\\rb\n");
}

#[test]
fn lists_and_quotes_hang() {
    let markdown = "9. one two three four\n  - five six seven\n\n    eight\n10. nine\n> ten eleven twelve\n>\n> - a\n\n---";
    let expected = "9. one two three\n   four\n   • five six\n     seven\n\n     eight\n10. nine\n\
        │ ten eleven\n│ twelve\n│\n│ • a\n\n────────────────\n";
    assert_eq!(plain(16, markdown), expected);
}

#[test]
fn japanese_wraps_between_characters_but_not_before_punctuation() {
    assert_eq!(
        plain(10, "値がありま。「設定」をnilにします"),
        "値があり\nま。「設\n定」をnil\nにします\n"
    );
    assert_eq!(plain(2, "👨‍👩‍👧👍🏽"), "👨‍👩‍👧\n👍🏽\n");
}

#[test]
fn code_and_long_paths_are_not_broken() {
    assert_eq!(plain(8, "in app/models/user.rb:1 at"), "in\napp/models/user.rb:1\nat\n");
    assert_eq!(
        plain(8, "- a\n  ```\n  one two **three**\n  ```"),
        "• a\n  ```\n  one two **three**\n  ```\n"
    );
    assert_eq!(plain(8, "````\n```\n- a\n````\n- b"), "````\n```\n- a\n````\n• b\n");
}

#[test]
fn highlights_fenced_code() {
    assert_eq!(
        coloured("```ruby\nx = <<~A\nend\nA\nnil\n```"),
        "  x = «32:<<~A»\n  «32:end»\n  «32:A»\n  «36:nil»\n"
    );
    assert_eq!(coloured("```diff\n- a\n+ b\n```"), "  «31:- a»\n  «32:+ b»\n");
}

#[test]
fn tables_fit_the_width() {
    let table = "| name | n | note |\n|---|--:|---|\n| `a||b` | 10 | one two three |\n| 名前 | 2 | x \\| y |";
    let wrapped = "name     n  note\n──────  ──  ────────\n`a||b`  10  one two\n            three\n名前     2  x | y\n";
    assert_eq!(plain(20, table), wrapped);
    assert_eq!(
        plain(14, table),
        "name: `a||b`\nn: 10\nnote: one\n  two three\n\nname: 名前\nn: 2\nnote: x | y\n"
    );
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces = "word ,x,é,日本,。, ,  ,\t,\n,\n\n,\r,\r\n,\x1b[2J,\u{202e},*,**,_,~~,`,\\,[,],](a.b),(,),# ,- ,1. ,> ,\
        ---,|,\n|a|b|\n|-|:-:|\n|,\n```ruby\n,\n```diff\n,\n```\n,\",<<~A,def ";
    prop::collection::vec(prop::sample::select(pieces.split(',').collect::<Vec<_>>()), 0..40)
        .prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn chunking_changes_nothing(text in markdown(), size in 1..9usize, width in prop::option::of(0..40usize), color: bool) {
        let screen = Screen { width, color };
        let mut stream = MarkdownStream::new(screen);
        let characters: Vec<char> = text.chars().collect();
        let pushed: String = characters.chunks(size).map(|chunk| stream.push(&String::from_iter(chunk))).collect();
        prop_assert_eq!(pushed + &stream.finish(), render(screen, &text));
    }

    #[test]
    fn every_word_is_shown_and_no_control_is_sent(text in markdown(), width in 0..40usize) {
        for output in [plain(width, &text), coloured(&text)] {
            prop_assert_eq!(&visible(&output), &output);
            // A fence's first line is hidden with colour.
            prop_assert!(output.matches("word").count() >= text.matches("word").count() || text.contains("``") || text.contains("~~~"));
        }
    }

    #[test]
    fn prose_stays_within_the_width(text in "(- |> |1\\. ){0,2}([a-z]{1,6} |[あいうえお]{1,9}、? ?){1,30}", width in 16..40usize) {
        prop_assert!(plain(width, &text).lines().all(|line| display_width(line) <= width));
    }
}
