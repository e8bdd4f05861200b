use girb_testkit::Ruby;

use super::shop_afterwards;
use crate::support::{assert_says, girb_why, project_with, run, text};

const HOSTILE: &str = r#"tag = "</pre><script>alert(1)</script>"
raise "100% #{tag}\n::warning::made up\r\n\n# Title"
"#;

#[test]
fn an_annotation_stands_at_the_origin() {
    let (mut project, _) = shop_afterwards(Ruby::newest());
    let (summary, workspace) =
        (project.write("summary.md", "Earlier\n"), project.root().join(".."));
    project.set_env("GITHUB_STEP_SUMMARY", summary).set_env("GITHUB_WORKSPACE", workspace);
    let output = run(girb_why(&project, &["--run", "last", "--format", "github"]));
    assert_eq!(output.status.code(), Some(1));
    let start = "\n::error file=app/cart.rb,line=31,title=TypeError in CartTest#test_member::";
    assert!(text(&output.stdout).starts_with(start), "{}", text(&output.stdout));
    let summary = project.read("summary.md");
    assert!(summary.starts_with("Earlier\n") && summary.contains("cart.rb:31"), "{summary}");
}

#[test]
fn the_page_links_the_chain_to_the_source_that_ran() {
    let (project, _) = shop_afterwards(Ruby::newest());
    run(girb_why(&project, &["--html", "page.html"]));
    let page = project.read("page.html");
    let origin = page.lines().find(|line| line.starts_with("<tr") && line.contains("\"origin\""));
    assert_says(&origin.into(), r#"rate = RATES[@level]</code><td><samp title="rate">nil</samp>"#);
    let links: Vec<_> = page.split("href=\"").skip(1).flat_map(|it| it.split('"').next()).collect();
    assert!(links.len() >= 3);
    for link in links {
        assert!(page.contains(&format!("id=\"{}\"", link.strip_prefix('#').unwrap())), "{link}");
    }
}

#[test]
fn the_programs_text_stays_text() {
    let mut project = project_with(Ruby::newest(), HOSTILE);
    let summary = project.root().join("summary.md");
    project.set_env("GITHUB_STEP_SUMMARY", summary);
    let output = run(girb_why(&project, &["--format", "github", "--html", "page.html", "main.rb"]));
    let annotations = text(&output.stdout);
    assert_eq!(annotations.trim().split(['\r', '\n']).count(), 1, "{annotations}");
    assert_says(&annotations.into(), "100%25 </pre><script>alert(1)</script>%0A::warning::made up");
    for name in ["summary.md", "page.html"] {
        let markup = project.read(name);
        assert!(markup.contains("&lt;script&gt;") && !markup.contains("<script"), "{markup}");
    }
    assert_eq!(project.read("summary.md").matches("</pre>").count(), 1);
}
