//! `http_request` as a visitor of a real application.

use girb_testkit::{McpClient, Terminal};
use serde_json::{Value, json};

use super::requests::port_of;
use super::*;

const CONTROLLER: &str = r#"class CartsController < ActionController::Base
  self.allow_forgery_protection = true
  protect_from_forgery with: :exception
  SIZES = { small: 1 }

  def new = render(inline: "<%= form_with(url: '/cart') {} %>")
  def create = render(plain: session[:count] = session[:count].to_i + 1)
  def show = render(plain: session[:count].inspect)
  def destroy = render(plain: reset_session)

  def size
    count = SIZES[params[:name]]
    render plain: count + 1
  end

  def check = raise(ArgumentError, "<b> & 'c'")
end
"#;

const ROUTES: &str = r#"Rails.application.routes.draw do
  resource :cart
  %w[size check page].each { |name| get name, to: "carts##{name}" }
  post "empty", to: "carts#destroy"
end
"#;

fn shop() -> Scenario {
    application()
        .with_file("app/controllers/carts_controller.rb", CONTROLLER)
        .with_file("app/views/carts/page.html.erb", "\n<%= 1 / 0 %>")
        .with_file("config/routes.rb", ROUTES)
}

fn send(client: &mut McpClient, port: u16, method: &str, path: &str) -> Value {
    let url = format!("http://127.0.0.1:{port}{path}");
    client.call("http_request", json!({"method": method, "url": url}))["response"].take()
}

#[test]
fn a_session_lasts_and_an_error_page_comes_as_its_exception() {
    let scenario = shop();
    let mut server = Terminal::spawn(scenario.project.command("bundle").args(["exec", "puma"]));
    let (port, mut client) = (port_of(&mut server), scenario.mcp(&[]));
    let mut send = |method, path| send(&mut client, port, method, path);

    let first = send("POST", "/cart");
    assert_eq!(first["body"], "1", "{first:#}");
    assert_contains!(first["note"], "/cart/new");
    let second = send("POST", "/cart");
    assert_eq!((&second["body"], &second["note"]), (&json!("2"), &Value::Null));
    assert_eq!(send("GET", "/cart")["body"], "2");
    let refused = send("POST", "/empty");
    assert_contains!(refused["exception"], "InvalidAuthenticityToken");
    assert_contains!(refused["next"], "GET a page");

    for (path, exception, place) in [
        (
            "/size",
            "NoMethodError: undefined method `+' for nil",
            "app/controllers/carts_controller.rb:13",
        ),
        ("/check", "ArgumentError: <b> & 'c'", "app/controllers/carts_controller.rb:16"),
        ("/page", "ZeroDivisionError: divided by 0", "app/views/carts/page.html.erb:2"),
    ] {
        let response = send("GET", path);
        let told = ["status", "exception", "raised_at", "body"].map(|name| &response[name]);
        assert_eq!(json!(told), json!([500, exception, place, null]));
    }
    assert_contains!(send("GET", "/nothing")["exception"], "Routing Error: No route matches [GET]");
}

#[test]
fn a_recorded_server_also_gives_the_origin() {
    let scenario = shop();
    let words = ["why", "--no-model", "bundle", "exec", "puma"];
    let mut server = Terminal::spawn(&scenario.girb(&words));
    let (port, mut client) = (port_of(&mut server), scenario.mcp(&[]));
    let response = send(&mut client, port, "GET", "/size?name=small");
    assert_eq!(response["origin"]["at"], "app/controllers/carts_controller.rb:12", "{response:#}");
    assert_contains!(response["origin"]["reason"], "the hash has the key :small");
    assert_contains!(response["report"], "error: `count` is nil", "--> app/controllers");
}
