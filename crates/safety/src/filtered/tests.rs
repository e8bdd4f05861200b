use proptest::prelude::*;

use super::*;

fn filter() -> FilteredColumns {
    let mut filter = FilteredColumns::default();
    filter.learn_column(None, "iban");
    filter.learn_column(None, "tokens");
    filter.learn_column(Some("members"), "pin");
    filter.learn_plain_column("id");
    filter
}

/// What is to be hidden stands between « and ».
fn raw_and_hidden(marked: &str) -> (String, String) {
    let hidden = marked.split(['«', '»']).enumerate();
    let hidden = hidden.map(|(index, part)| if index % 2 == 0 { part } else { MASK });
    (marked.replace(['«', '»'], ""), hidden.collect())
}

#[test]
fn only_the_values_of_filtered_columns_leave_a_statement() {
    for marked in [
        r#"INSERT INTO "members" ("name", "iban", "pin") VALUES ('Al', «'X1'», «7») RETURNING "id""#,
        r#"INSERT INTO "members" ("iban","name") VALUES («'X,1'», 'A'), («'X)2'», 'B'), (NULL, 'C')"#,
        "INSERT INTO members (name, iban) VALUES (lower('A'), «'X'» || «'1'») ON CONFLICT (id) DO UPDATE SET iban = «'Y'», name = 'B'",
        "insert into members values («1», «'Al'», «'X1'»)",
        "INSERT INTO members (name, iban) SELECT 'Al', «'X1'» FROM dual WHERE 1 = 1",
        r"INSERT INTO `members` (`name`, `iban`, `plan`) VALUES ('O\'Hara \\', «'X\' 1'», 'gold')",
        r#"INSERT INTO `members` (`name`, `iban`) VALUES ("Al", «"X1"»)"#,
        r#"UPDATE "members" SET "name" = 'C:\', "iban" = «'O''X'» WHERE "members"."id" = 1"#,
        r"UPDATE members SET name = E'a\'', iban = E«'X\'1'», plan = $$gold$$, pin = «$a$7$a$»",
        "UPDATE members SET iban = CASE WHEN id = «1» THEN «'X1'» ELSE «'X2'» END WHERE plan = 'gold'",
        r#"SELECT 1 AS one FROM "members" WHERE LOWER("members"."iban") = LOWER(«'X1'») AND "id" != 3 LIMIT 1"#,
        "SELECT * FROM members WHERE (iban IN («'X1'», «'X2'») OR plan IN ('gold')) AND «'X3'» <> iban",
        "SELECT * FROM members WHERE (iban NOT ILIKE «'%X1%'») AND pin BETWEEN «10» AND «20» AND id = 5",
        "SELECT * FROM members WHERE iban = BINARY «'X1'» AND iban = ANY(ARRAY[«'X2'», «'X3'»])",
        "SELECT * FROM members WHERE iban IN (SELECT code FROM banks WHERE city = 'Rome') /* it's */ AND pin = «1»",
        "SELECT * FROM members\nWHERE iban = «'X\n1'»\nAND name = 'iban' AND iban != ''",
        r#"SELECT * FROM members WHERE iban = «"X1"» AND iban = "banks"."code""#,
        r#"SELECT * FROM "tokens" WHERE "tokens"."id" = 1"#,
        "Could not update iban 5 times",
        "\x1b[1m\x1b[34mSELECT * FROM members WHERE iban = «'X1'»\x1b[0m  [[\"LIMIT\", 1]]",
        "SELECT * FROM chips WHERE pin = 4",
        "SELECT * FROM members WHERE iban = «'X1 and it was cut»",
        r#"["SELECT * FROM \"members\" WHERE \"members\".\"iban\" = «'X1'»", 5]"#,
    ] {
        let (mut statement, hidden) = raw_and_hidden(marked);
        filter().hide_in_statement(&mut statement, &mut []);
        assert_eq!(statement, hidden);
    }
}

#[test]
fn a_bound_value_goes_by_its_place() {
    for (statement, expected) in [
        ("SELECT * FROM members WHERE name = ? AND lower(iban) = ? LIMIT ?", ["\"a\"", MASK, "1"]),
        ("SELECT * FROM members WHERE pin = $3 AND name IN ($1, $2)", ["\"a\"", "\"b\"", MASK]),
    ] {
        let mut binds = ["\"a\"", "\"b\"", "1"].map(String::from);
        filter().hide_in_statement(&mut statement.to_owned(), &mut binds);
        assert_eq!(binds, expected);
    }
}

#[track_caller]
fn check_text(filter: &mut FilteredColumns, marked: &str) {
    let (mut text, hidden) = raw_and_hidden(marked);
    filter.hide_in_text(&mut text);
    assert_eq!(text, hidden);
}

#[test]
fn a_short_value_is_hidden_only_where_it_can_be_told_from_others() {
    let mut filter = filter();
    ["7", "123", "4321", "XX11 \"MADE\" UP"].iter().for_each(|it| filter.learn_value_just_read(it));
    check_text(
        &mut filter,
        r#"[«7», 77, 0.7, 7.5, «123», {id: 7, "id" => 4321, x: «4321»}, 43210]"#,
    );
    check_text(&mut filter, r#"["«xx11 \"made\" up»", "«XX11 \"MA»"…, "XX11"]"#);
    assert!(filter.end_reply().contains(r#"xx11 \"made\" up"#));
    check_text(&mut filter, r#"[7, 123, "«123»", «4321», "a\n«4321»"]"#);
    assert!(filter.end_reply().is_empty());
}

#[test]
fn deep_nesting_hides_every_value() {
    let mut statement = format!("SELECT {}'X1'", "(".repeat(50_000));
    filter().hide_in_statement(&mut statement, &mut []);
    assert!(statement.ends_with(MASK));
}

proptest! {
    #[test]
    fn any_text_can_be_filtered(text in r#"(iban|into|values|é|…|[ '"`\\$(),=1?E\n])*"#, value in r"[é1'… ]{1,5}") {
        let mut filter = filter();
        let mut text = format!("SELECT {text}");
        filter.learn_value_just_read(&value);
        filter.hide_in_statement(&mut text, &mut [value]);
        filter.hide_in_text(&mut text);
        prop_assert!(text.starts_with("SELECT"));
    }
}
