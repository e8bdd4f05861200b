//! `--output`, `--cost` and `--since`: their plumbing. `eval/kinds` scores their answers.

use girb_testkit::{Project, Rails, Ruby};
use serde_json::Value;

use crate::support::*;

const PRICES: &str = "def price(cents)
  cents / 100
end
{ 'tea (é)' => 250, 'jam' => 400 }.each do |name, cents|
  print name, ':  '
  puts \"\\e[1m#{price(cents)}\\e[0m $\"
end
";

#[track_caller]
fn refusal(project: &Project, arguments: &[&str]) -> Value {
    let output = run(girb_why(project, arguments));
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), String::new()));
    text(&output.stderr).into()
}

#[test]
fn a_text_is_found_as_the_terminal_showed_it_and_the_output_stays_the_same() {
    for ruby in both_parsers() {
        let project = project_with(ruby, PRICES);
        let found = report(&project, &["--output", "tea (é): 2 $", "main.rb"]);
        let finding = &found["findings"][0];
        assert_eq!(
            [place(finding), place(&finding["suspects"][0])],
            ["main.rb:6", "main.rb:2"],
            "{found:#}"
        );
        assert_eq!((&finding["kind"], &found["status"]), (&"output".into(), &"passed".into()));
        assert_eq!(report(&project, &["--run", "last"])["findings"], found["findings"]);
        assert_eq!(report(&project, &["main.rb"])["stdout"], found["stdout"]);
    }
}

#[test]
fn a_text_that_never_appeared_gets_the_nearest_and_a_blank_one_is_refused() {
    let project = project_with(Ruby::newest(), "puts 'Sum: 12', 'Total: 15.50'");
    let found = report(&project, &["--output", "Total: 15.05", "main.rb"]);
    assert_eq!(found["findings"], Value::Array(Vec::new()));
    assert_says(
        &found["notes"][0],
        r#"never appeared in what Ruby wrote or made; the nearest is "Total: 15.50""#,
    );
    assert_says(&refusal(&project, &["--output", " ", "main.rb"]), "quote a part of the output");
}

#[test]
fn a_finding_shows_no_secret_also_when_it_is_saved() {
    let program = "password = 'plum9tree' + 'fig7bush'\nlogin = \"ann:#{password}\"\nputs \"size #{login.size}\"";
    let project = project_with(Ruby::newest(), program);
    for arguments in [&["--output", "size 21", "main.rb"][..], &["--run", "last"]] {
        let findings = report(&project, arguments)["findings"].to_string();
        assert!(findings.contains("ann:") && !findings.contains("plum9treefig7bush"), "{findings}");
    }
}

#[test]
fn cost_gives_exact_counts_from_a_sample_of_a_long_run() {
    let program = "ids = (1..600).to_a
600.times { |n| ids.find { |id| id == n + 1 } }
100_000.times { |n| n + 1 }";
    let project = project_with(Ruby::newest(), program);
    let findings = report(&project, &["--cost", "main.rb"])["findings"].clone();
    assert_eq!(places(&findings), ["main.rb:2"]);
    assert_says(
        &findings[0]["reason"],
        "ran 600 times, each through a collection of up to 600 elements",
    );
    assert_eq!(report(&project, &["--run", "last"])["findings"], findings);
    let annotations = run(girb_why(&project, &["--run", "last", "--format", "github"]));
    assert_says(
        &text(&annotations.stdout).into(),
        "::warning file=main.rb,line=2,title=repeated work::",
    );
}

#[test]
fn cost_says_whether_it_was_measured() {
    for (program, note) in
        [("puts 1", "stands out"), ("Process.kill(:KILL, $$)", "cost was not measured")]
    {
        let found = report(&project_with(Ruby::newest(), program), &["--cost", "main.rb"]);
        assert_says(&found["notes"][0], note);
    }
}

fn git(project: &Project, words: &[&str]) -> String {
    let mut command = project.command("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(words);
    let output = run(command);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

fn commit(project: &Project, subject: &str) {
    git(project, &["add", "--all"]);
    git(project, &["commit", "--message", subject]);
}

#[test]
fn since_names_the_commit_and_touches_nothing() {
    let library = |limit: u32, label: &str| {
        format!("LIMIT = {limit}\ndef fits?(n) = n < LIMIT\ndef label = '{label}'\n")
    };
    let project =
        project_with(Ruby::newest(), "require_relative 'my lib'\nraise 'no' unless fits?(7)");
    assert_says(&refusal(&project, &["--since", "HEAD", "main.rb"]), "is in no git repository");
    git(&project, &["init"]);
    project.write("my lib.rb", library(10, "a"));
    commit(&project, "Begin");
    project.write("my lib.rb", library(5, "a"));
    commit(&project, "Lower the limit");
    project.write("my lib.rb", library(5, "b"));
    let state =
        || (std::fs::read(project.root().join(".git/index")).unwrap(), project.read("my lib.rb"));
    let before = state();
    let failures = report(&project, &["--since", "HEAD~1", "main.rb"])["failures"].clone();
    let first = &failures[0]["suspects"][0];
    assert_eq!(place(first), "my lib.rb:1", "{failures:#}");
    assert!(state() == before);
    assert_eq!(first["change"]["commit"], git(&project, &["rev-parse", "HEAD"]).trim());
    assert_eq!(
        [&first["change"]["subject"], &first["change"]["before"]],
        ["Lower the limit", "LIMIT = 10"]
    );
    assert_eq!(report(&project, &["--run", "last"])["failures"], failures);
    assert_says(
        &report(&project, &["--since", "HEAD", "main.rb"])["notes"][0],
        "nothing that changed since HEAD",
    );
    for revision in ["--since=yesteryear", "--since=--output=made"] {
        assert_says(&refusal(&project, &[revision, "main.rb"]), "git knows no commit");
    }
}

#[test]
fn a_query_in_the_partial_of_a_collection_leads_to_the_controllers_relation() {
    let project = Rails::empty_project();
    project
        .write("views/posts/index.html.erb", "<%= render partial: 'post', collection: @posts %>");
    project.write("views/posts/_post.html.erb", "<%= post.author.id %>");
    project.write(
        "main.rb",
        "require 'active_record'; require 'action_controller'
ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
ActiveRecord::Base.connection.create_table(:posts) { |t| t.references :author }
class Post < ActiveRecord::Base; belongs_to :author, class_name: 'Post'; end
Post.insert_all((1..8).map { |id| { author_id: id } })
class PostsController < ActionController::Base
  append_view_path 'views'
  def index
    @posts = Post.order(:id)
  end
end
PostsController.action(:index).call(Rack::MockRequest.env_for('/'))",
    );
    let found = report(&project, &["--cost", "main.rb"]);
    assert_eq!(places(&found["findings"]), ["main.rb:9"], "{found:#}");
    let advice = "sent 8 queries to posts at views/posts/_post.html.erb:1, one for each record; add `.includes(:author)`";
    assert_says(&found["findings"][0]["reason"], advice);
}
