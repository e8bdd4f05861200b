//! Views, and Bootsnap, which uses the same hooks as the recorder.

use girb_testkit::{Project, Rails, Ruby};

use crate::support::*;

#[test]
fn a_template_file_is_part_of_the_chain() {
    let program = "require 'erb'\n@user = { name: 'a' }\nerb = ERB.new(File.read('page.erb'))\nerb.filename = 'page.erb'\nerb.result(binding)";
    let project = project_with(Ruby::newest(), program);
    project
        .write("page.erb", "<h1>Hi</h1>\n<% name = @user['name'] %>\n<p><%= name.upcase %></p>\n");
    let failure = &report(&project, &["main.rb"])["failures"][0];
    assert_eq!(places(&failure["chain"]), ["page.erb:3", "page.erb:2"]);
    assert_origin(failure, "page.erb:2");
}

#[test]
fn slim_and_haml_are_followed_with_and_without_rails() {
    for (engine, text) in [
        ("Slim", "h1 Your booking\n- place = @room\np = place.name\n"),
        ("Haml", "%h1 Your booking\n- place = @room\n%p= place.name\n"),
    ] {
        let name = engine.to_lowercase();
        let project = Rails::empty_project();
        let file = format!("booking.{name}");
        project.write(&file, text);
        let page = "ROOMS = { 1 => :atrium }.freeze\n@room = ROOMS['1']";
        project.write(
            "tilt.rb",
            format!("require '{name}'\n{page}\n{engine}::Template.new('{file}').render(self)"),
        );
        let view =
            "ActionView::Base.with_empty_template_cache.with_view_paths(['.'], { room: @room })";
        let rails = format!(
            "%w[rails action_controller/railtie {name}].each {{ require _1 }}\n{page}\n\
             Class.new(Rails::Application) {{ config.eager_load = false }}.initialize!\n\
             {view}.render(template: 'booking')"
        );
        project.write("view.rb", rails);
        for program in ["tilt.rb", "view.rb"] {
            let failure = &report(&project, &["ruby", program])["failures"][0];
            assert_eq!(place(&failure["raised_at"]), format!("{file}:3"), "{failure:#}");
            assert!(places(&failure["chain"]).contains(&format!("{file}:2")), "{failure:#}");
            if program == "tilt.rb" {
                assert_origin(failure, "tilt.rb:3");
            }
        }
    }
}

#[test]
fn a_value_is_followed_from_a_partial_to_its_controller() {
    let project = Rails::app();
    let controller = "app/controllers/orders_controller.rb";
    let source =
        project.read(controller).replace("  def show\n", "  def show\n    @note = params[:note]\n");
    let line = source.lines().position(|line| line.contains("@note")).expect("it was added") + 1;
    project.write(controller, source);
    project.write(
        "app/views/orders/show.html.erb",
        "<h1>Order</h1>\n<%= render 'note', text: @note, more: nil %>\n",
    );
    project.write("app/views/orders/_note.html.erb", "<p>\n<%= text.upcase %>\n</p>\n");
    let report = report(&project, &["ruby", "bin/rails", "test"]);
    let failure = &report["failures"][0];
    assert_eq!(place(&failure["raised_at"]), "app/views/orders/_note.html.erb:2", "{report:#}");
    assert!(
        places(&failure["chain"]).contains(&"app/views/orders/show.html.erb:2".to_owned()),
        "{failure:#}"
    );
    assert_origin(failure, &format!("{controller}:{line}"));
}

fn bootsnap_project() -> Project {
    let project = Rails::empty_project();
    project.write("part.rb", "def part = nil\nputs caller(0, 1)");
    project.write(
        "main.rb",
        "require 'bootsnap'\nBootsnap.setup(cache_dir: 'cache', compile_cache_yaml: false)\nrequire_relative 'part'\npart.size",
    );
    project
}

#[test]
fn bootsnap_never_caches_rewritten_code() {
    let project = bootsnap_project();
    for _cold_then_warm in 0..2 {
        let recorded = report(&project, &["main.rb"]);
        assert_origin(&recorded["failures"][0], "part.rb:1");
        assert!(project.root().join("cache/bootsnap/compile-cache-iseq").exists());
        let mut plain = project.command("ruby");
        plain.arg("main.rb");
        let plain = run(plain);
        assert_eq!(recorded["stdout"].as_str(), Some(&*text(&plain.stdout)));
        assert_eq!(recorded["stderr"].as_str(), Some(&*text(&plain.stderr)));
    }
}
