use async_trait::async_trait;
use futures::future::join_all;
use girb_chat::context::frame::place;
use girb_protocol::evaluation::{Definition, Locate};
use girb_target::files::numbered_lines;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use ruby_prism::{Node, Visit};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::declarations::{Macro, macros_of};
use crate::support::evaluation;

const MAX_LINES: usize = 200;
const MAX_COMMENT_LINES: usize = 12;

pub struct GetSource;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Class, Class#method, Class.method or obj.method
    target: String,
}

#[async_trait]
impl Tool for GetSource {
    type Arguments = Arguments;

    const NAME: &str = "get_source";
    const DESCRIPTION: &str =
        "The source of a class or method as loaded, also from gems or typed at the prompt.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;
    // It has had a `target` of its own since the girb gem.
    const TARGET_ARGUMENT: &str = "target_id";

    fn offer(&self, context: &ToolContext) -> Offer {
        evaluation::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        // The method is only looked up. Its receiver is what gets evaluated.
        let action =
            evaluation::action(Name::parse(&arguments.target).receiver, false, context).await;
        Action { text: arguments.target.clone(), ..action }
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let name = Name::parse(&arguments.target);
        let request = Locate {
            receiver: evaluation::code(name.receiver.to_owned(), context),
            method: name.method.map(str::to_owned),
            of_instances: name.of_instances,
            maybe_variable: name.is_bare,
        };
        let located = context.target()?.request(request).await?;
        let mut definition = evaluation::value_of(located, context)?;
        let behind = std::mem::take(&mut definition.behind);
        let mut result = present(definition, context).await;
        if !behind.is_empty() {
            result["super"] =
                join_all(behind.into_iter().map(|it| present(it, context))).await.into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, if result["location"].is_null() { "note" } else { "location" }).to_owned()
    }
}

#[derive(Debug, PartialEq)]
struct Name<'a> {
    receiver: &'a str,
    method: Option<&'a str>,
    of_instances: bool,
    /// A lone word, which may be a method of `self` or a variable.
    is_bare: bool,
}

impl Name<'_> {
    fn parse(target: &str) -> Name<'_> {
        let target = target.trim().trim_end_matches("()");
        let whole = Name { receiver: target, method: None, of_instances: false, is_bare: false };
        let separators =
            [target.rsplit_once('#'), target.rsplit_once('.'), target.rsplit_once("::")];
        for (index, parts) in separators.into_iter().enumerate() {
            let Some((receiver, method)) = parts else { continue };
            let is_constant = index == 2 && method.starts_with(char::is_uppercase);
            if is_method_name(method) && !is_constant {
                let receiver = if receiver.is_empty() { "self" } else { receiver };
                return Name { receiver, method: Some(method), of_instances: index == 0, ..whole };
            }
        }
        if is_method_name(target) && !target.starts_with(char::is_uppercase) && target != "self" {
            return Name { receiver: "self", method: Some(target), is_bare: true, ..whole };
        }
        whole
    }
}

fn is_method_name(name: &str) -> bool {
    let stem = name.strip_suffix(['?', '!', '=']).unwrap_or(name);
    let is_word = !stem.is_empty() && stem.chars().all(|it| it.is_alphanumeric() || it == '_');
    is_word || (!name.is_empty() && name.chars().all(|it| "+-*/%<>=![]&|^~@".contains(it)))
}

/// Two enums may have a value in common. Their prefixes then show in the method's name.
async fn declaration(definition: &Definition, context: &ToolContext) -> Option<Macro> {
    let (declared, name) = (definition.declared.as_ref()?, &definition.method.as_ref()?.name);
    let macros = macros_of(&declared.files, context)
        .await
        .into_iter()
        .filter(|it| declared.by.iter().any(|(kind, word)| it.name == *kind && it.declares(word)));
    let words = name.trim_end_matches(['?', '!', '=']).split('_');
    macros.min_by_key(|it| {
        let has_affix = ["prefix:", "suffix:"].iter().any(|option| it.source.contains(option));
        (words.clone().filter(|word| !it.source.contains(word)).count(), has_affix)
    })
}

async fn present(mut definition: Definition, context: &ToolContext) -> Value {
    let mut result = json!({});
    if let Some(found) = declaration(&definition, context).await {
        result["note"] = format!("Rails generates it from this `{}`.", found.name).into();
        definition.location = Some(found.location);
    }
    if let Some(method) = &definition.method {
        result["owner"] = method.owner.clone().into();
        result["signature"] = evaluation::signature(method).into();
    }
    let Some(location) = &definition.location else {
        result["note"] = "It has no Ruby source: it is written in C.".into();
        return result;
    };
    result["location"] = place(location, &context.project).into();
    let source = match definition.typed {
        Some(input) => Ok((input.code, input.line.unwrap_or(1))),
        None => {
            let path = context.project.resolve(&location.file);
            context.files().read_text(&path).await.map(|text| (text, 1))
        }
    };
    match source {
        Ok((text, first)) => {
            let index = (location.line - first).max(0) as usize;
            result["source"] = listing(&text, first.max(0) as usize, index).into();
        }
        Err(error) => result["note"] = format!("Its source cannot be read: {error}.").into(),
    }
    let others = definition.files.iter().filter(|file| **file != location.file);
    let others: Vec<String> = others.map(|file| context.project.display(file)).collect();
    if !others.is_empty() {
        result["also_defined_in"] = others.into();
    }
    result
}

/// The definition that starts on the line at `index`, with the comment above it.
fn listing(source: &str, first_number: usize, index: usize) -> String {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let Some(line) = lines.get(index) else {
        return "(The file has changed since it was loaded.)".to_owned();
    };
    let start: usize = lines[..index].iter().map(|line| line.len()).sum();
    let mut widest = WidestNode { line: start..start + line.len(), end: start };
    widest.visit(&ruby_prism::parse(source.as_bytes()).node());
    let length = source.as_bytes()[start..widest.end].iter().filter(|it| **it == b'\n').count();
    let above = lines[..index].iter().rev().take(MAX_COMMENT_LINES);
    let comments = above.take_while(|line| line.trim_start().starts_with('#')).count();

    let number = first_number + index;
    let range = number - comments..=number + length.min(MAX_LINES);
    let listing = numbered_lines(source, first_number, range, None);
    match length > MAX_LINES {
        true => format!("{listing}\n… it goes on to line {}", number + length),
        false => listing,
    }
}

/// Finds the furthest end of any node that starts within `line`.
struct WidestNode {
    line: std::ops::Range<usize>,
    end: usize,
}

impl<'pr> Visit<'pr> for WidestNode {
    fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
        let is_list = node.as_statements_node().is_some() || node.as_program_node().is_some();
        if !is_list && self.line.contains(&(node.location().start() as usize)) {
            self.end = self.end.max(node.location().end() as usize);
        }
    }

    // A heredoc's body lies outside its node.
    fn visit_string_node(&mut self, node: &ruby_prism::StringNode<'pr>) {
        self.include_closing(node.location(), node.closing_loc());
    }

    fn visit_interpolated_string_node(&mut self, node: &ruby_prism::InterpolatedStringNode<'pr>) {
        self.include_closing(node.location(), node.closing_loc());
        ruby_prism::visit_interpolated_string_node(self, node);
    }
}

impl WidestNode {
    fn include_closing(
        &mut self,
        node: ruby_prism::Location,
        closing: Option<ruby_prism::Location>,
    ) {
        if let Some(closing) = closing.filter(|_| self.line.contains(&(node.start() as usize))) {
            self.end = self.end.max(closing.start() as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_target_into_receiver_and_method() {
        let parts = |target| {
            let name = Name::parse(target);
            (name.receiver, name.method, name.of_instances)
        };
        assert_eq!(parts("Shop::Cart"), ("Shop::Cart", None, false));
        assert_eq!(parts("Shop::Cart#[]="), ("Shop::Cart", Some("[]="), true));
        assert_eq!(parts("Shop::open?"), ("Shop", Some("open?"), false));
        assert_eq!(parts("carts[\"#1\"].total()"), ("carts[\"#1\"]", Some("total"), false));
        assert_eq!(parts("total"), ("self", Some("total"), false));
        assert_eq!(parts("@cart"), ("@cart", None, false));
    }

    #[test]
    fn lists_one_definition_with_its_comment() {
        let source = "class A\n  # Why.\n  def a\n    1\n  end\n  def b = <<~X\n    é\n  X\nend\n";
        assert_eq!(listing(source, 1, 2), "2|   # Why.\n3|   def a\n4|     1\n5|   end");
        assert_eq!(listing(source, 1, 5), "6|   def b = <<~X\n7|     é\n8|   X");
        assert_eq!(listing(source, 1, 0).lines().count(), 9);
    }
}
