use std::os::unix::fs::symlink;
use std::path::Path;

use proptest::prelude::*;

use super::RiskKind::*;
use super::*;

fn scope() -> Scope {
    let classes = [
        ("user", "User ApplicationRecord ActiveRecord::Base"),
        ("account", "Account ActiveRecord::Base"),
        ("lookup", "Hash Enumerable"),
    ];
    let ancestors = |(name, classes): (&str, &str)| {
        (name.to_owned(), classes.split(' ').map(str::to_owned).collect())
    };
    Scope {
        cwd: "/srv/shop".into(),
        home: Some("/home/dev".into()),
        readable: vec!["/srv/shop".into(), "/gems".into()],
        local_classes: classes.map(ancestors).into(),
    }
}

fn kinds(risks: Vec<Risk>) -> Vec<RiskKind> {
    let mut kinds: Vec<_> = risks.into_iter().map(|risk| risk.kind).collect();
    kinds.sort();
    kinds.dedup();
    kinds
}

/// Each snippet of a corpus, with the heading that it is under.
fn snippets(corpus: &str) -> Vec<(String, String)> {
    let mut heading = String::new();
    let mut snippets = Vec::new();
    for entry in corpus
        .replace("\n|", "\r")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match entry.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(kind) => heading = kind.to_owned(),
            None => snippets.push((heading.clone(), entry.replace('\r', "\n"))),
        }
    }
    assert!(snippets.len() >= 90);
    snippets
}

#[test]
fn every_risky_snippet_asks_for_the_right_reason() {
    let mut missed = snippets(include_str!("corpus/risky.txt"));
    missed.retain(|(kind, code)| {
        let is_right = |risk: &Risk| kind == "Any" || format!("{:?}", risk.kind) == *kind;
        !judge_ruby(code, &scope()).iter().any(is_right)
    });
    assert_eq!(missed, []);
}

#[test]
fn no_harmless_snippet_asks() {
    let harmless = snippets(include_str!("corpus/harmless.txt"));
    let risks: Vec<_> = harmless.iter().flat_map(|(_, code)| judge_ruby(code, &scope())).collect();
    assert_eq!(risks, []);
}

/// Tune no rule on these two. A miss goes into the other sets only when these are written anew.
#[test]
fn snippets_that_no_rule_was_tuned_on_ask_at_the_promised_rates() {
    let asking = |corpus| {
        let all = snippets(corpus);
        let asks = |(_, code): &&(String, String)| !judge_ruby(code, &scope()).is_empty();
        (all.iter().filter(asks).count(), all.len())
    };
    let risky = asking(include_str!("corpus/held_out_risky.txt"));
    let harmless = asking(include_str!("corpus/held_out_harmless.txt"));
    let rates = format!("risky: {risky:?}, harmless: {harmless:?}");
    assert!(risky.0 * 100 >= risky.1 * 90 && harmless.0 * 100 <= harmless.1 * 5, "{rates}");
}

#[test]
fn the_evidence_is_the_offending_call() {
    let risks = judge_ruby("total = 1\nputs total, File.delete('a')", &scope());
    assert_eq!(risks, [Risk { kind: FileWrite, evidence: "File.delete('a')".to_owned() }]);
}

#[test]
fn a_known_class_wins_over_a_name() {
    for (name, class, code, expected) in [
        ("options", "ActiveRecord::Base", "options.update(a: 1)", vec![DatabaseWrite]),
        ("@order", "Hash", "@order.update(a: 1)", vec![]),
        ("order", "Order", "order.cancel!", vec![]),
        ("x", "Pathname", "x.delete", vec![FileWrite]),
        ("file", "StringIO", "file.write('a')", vec![]),
        ("self", "ActiveRecord::Base", "approve!", vec![DatabaseWrite]),
        ("system", "Integer", "system", vec![]),
        ("x", "Acme::Client", "x.widgets", vec![Network]),
        ("x", "Acme::Client", "x.base_url", vec![]),
        ("x", "ImportService", "x.call", vec![Opaque]),
        ("x", "ImportService", "x.rows.first", vec![]),
        ("x", "Acme::KeyStore", "x.swap(1, 2)", vec![Opaque]),
        ("x", "Widget", "x.notify(a)", vec![Opaque]),
        ("x", "Faraday::Response", "x.status; x.body.lines", vec![]),
        ("x", "Stripe::Charge", "x.amount", vec![]),
        ("x", "Stripe::Charge", "x.capture", vec![Network]),
        ("x", "ActiveRecord::Associations::CollectionProxy", "x.clear", vec![DatabaseWrite]),
        ("x", "ActiveRecord::Base", "x.frobnicate(1)", vec![Opaque]),
        ("post", "Post", "post.tags.clear; post.add_tag(a); post.run", vec![]),
        ("queue", "Thread::Queue", "queue << job; queue.clear", vec![]),
        ("service", "Proc", "service.call", vec![]),
        ("store", "Hash", "store[:a] = 1", vec![]),
        ("client", "ActiveRecord::Base", "client.orders.find(1)", vec![]),
        ("self", "ActiveRecord::Base", "puts Integer(total); format('%d', 1)", vec![]),
        ("self", "ShippingClient", "p payload; headers", vec![]),
        ("self", "ShippingClient", "get('/rates')", vec![Network]),
    ] {
        let scope =
            Scope { local_classes: [(name.to_owned(), vec![class.to_owned()])].into(), ..scope() };
        assert_eq!(kinds(judge_ruby(code, &scope)), expected, "{code}");
    }
}

#[test]
fn code_past_the_limits_asks() {
    let doubling = format!("a = 'x'\n{}eval(a)", "a = a + a\n".repeat(100));
    let endless = "a = 'eval(a); eval(a)'; eval(a)".to_owned();
    for code in [
        "1\n".repeat(40_000),
        "[".repeat(20_000),
        "a".to_owned() + &".a".repeat(20_000),
        doubling,
        endless,
    ] {
        assert_eq!(kinds(judge_ruby(&code, &scope())), [Dynamic], "{}", &code[..20]);
    }
    assert_eq!(kinds(judge_ruby(&("a&&".repeat(20_000) + "`ls`"), &scope())), [Subprocess]);
}

#[test]
fn debugger_commands_that_only_look_or_step_just_run() {
    let commands = "step|n 3|finish|c|bt 5 /app/|up|frame 2|list 1-20|info locals|i ivars user|info /total/|ls user|\
        p user.name|pp hash.delete(:a)|display total|b 12|b app/models/user.rb:12 if: id == 3|break User#save|\
        b File.delete|b user.destroy|b 3 do: p total ;; c|catch KeyError|watch @total|delete 1|del|trace call /save/|\
        record on|step back|th 2|config|config skip_path|config set show_src_lines 5|help kill|total = 0|until 20";
    for command in commands.split('|') {
        assert_eq!(judge_debugger_command(command, &scope()), [], "{command}");
    }
}

#[test]
fn debugger_commands_that_act_ask() {
    let cases = [
        (
            Subprocess,
            "p `ls`|pp system('ls')|eval system('ls')|call fork|display `date`|edit a.rb|system 'ls'",
        ),
        (
            Subprocess,
            "b 3 if: system('ls')|b 3 pre: p 1 ;; `ls`|catch KeyError do: edit|watch @a if: `ls`|b `ls`.size",
        ),
        (
            Subprocess,
            "n ;; `ls`|p 1\n`ls`|ls `ls`|info ivars `ls`|trace object `ls`|n = `ls`|p \"a;;#{`ls`}\"",
        ),
        (DatabaseWrite, "user.save|b User.create.name|b 3 do: b 4 ;; user.destroy"),
        (FileWrite, "trace line into: out.log"),
        (Signal, "q|quit!|kill|kill!|sigint|b 3 do: kill!|n;;q!"),
        (Network, "open|open tcp 1234"),
        (
            Dynamic,
            "source a.rdbg|irb|config set history_file a|config init_script=a|config append commands a",
        ),
    ];
    for (kind, commands) in cases {
        for command in commands.split('|') {
            assert!(kinds(judge_debugger_command(command, &scope())).contains(&kind), "{command}");
        }
    }
}

#[test]
fn reads_are_judged_where_they_really_lead() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("shop");
    std::fs::create_dir_all(project.join("lib")).unwrap();
    for (target, link) in
        [("..", "shop/up"), ("../gone", "shop/dangling"), ("loop", "shop/loop"), ("shop", "alias")]
    {
        symlink(target, home.path().join(link)).unwrap();
    }
    let readable = vec![home.path().join("alias")];
    let scope =
        Scope { cwd: project, home: Some(home.path().into()), readable, ..Scope::default() };
    for inside in [".", "lib/new.rb", "lib/../Gemfile", "~/shop/a", "../alias/lib", "up/shop/a"] {
        assert_eq!(judge_read(Path::new(inside), &scope), None, "{inside}");
    }
    for outside in [
        "..",
        "/",
        "~",
        "~root/a",
        "../shop2/a",
        "up/a",
        "up/../shop/a",
        "dangling",
        "loop",
        "no/../up",
    ] {
        assert_eq!(
            judge_read(Path::new(outside), &scope).map(|risk| risk.kind),
            Some(ReadOutside),
            "{outside}"
        );
    }
}

const CONTEXTS: &[&str] = &[
    "x = (@)",
    "[1, (@)]",
    "{ a: (@) }",
    "{ **(@) }",
    "f(*(@))",
    "f(&(@))",
    "\"#{@}\"",
    "/#{@}/",
    ":\"#{@}\"",
    "if (@) then 1 end",
    "unless a then 1 else @ end",
    "a && (@)",
    "a || (@)",
    "while a do @ end",
    "-> { @ }",
    "a.each { |b = (@)| b }",
    "a.each { @ }",
    "begin; a; rescue; @; end",
    "begin; a; ensure; @; end",
    "(@).a",
    "(@)::A",
    "a[(@)] += 1",
    "(@).a ||= 1",
    "a, (@).b = 1",
    "case a when (@) then 1 end",
    "a += (@)",
    "@a ||= (@)",
    "case a; in 1 if (@) then 1 end",
    "for a in (@) do end",
    "(1..(@))",
    "def a(b = (@)) end",
    "class << a; @; end",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_syntax_hides_a_call(contexts in prop::collection::vec(prop::sample::select(CONTEXTS), 1..4)) {
        let nest = |code: String, context: &&str| {
            let (before, after) = context.rsplit_once('@').unwrap();
            format!("{before}{code}{after}")
        };
        let code = contexts.iter().fold("system('ls')".to_owned(), nest);
        prop_assert!(kinds(judge_ruby(&code, &scope())).contains(&Subprocess), "{}", code);
    }
}
