//! Sees through `send`, method objects, `eval` and templates, where the name or the code is known.

use ruby_prism::Location;

use super::{MAX_DEPTH, Walk};
use crate::judge::RiskKind;
use crate::judge::call::Call;
use crate::judge::value::{HOLE, Value};
use crate::listed;

/// Code that takes more such steps is too dynamic to judge.
const MAX_INDIRECT_CALLS: usize = 2000;

const SENDS: &str = "send __send__ public_send try try!";
const EVALS: &str = "eval instance_eval class_eval module_eval";

impl Walk<'_> {
    /// Follows a call that runs another method or a piece of code. `None` if this is not one.
    pub(super) fn indirect(&mut self, call: &Call<'_>, place: &Location<'_>) -> Option<Value> {
        let rest = call.arguments.get(1..).unwrap_or_default();
        let names = || {
            call.first().spellings().into_iter().map(|name| (!name.contains(HOLE)).then_some(name))
        };
        let values: Vec<Value> = match (call.receiver, call.name) {
            (Value::Method(receiver, name), "call" | "[]" | "===") => {
                vec![self.forward(name.as_deref(), &Call { receiver, ..*call }, place)]
            }
            (Value::Method(_, name), "bind_call") => {
                let receiver = &Value::either([call.first().clone(), Value::Caller]);
                vec![self.forward(
                    name.as_deref(),
                    &Call { receiver, arguments: rest, ..*call },
                    place,
                )]
            }
            (Value::Template(code), "result" | "run" | "result_with_hash") => {
                vec![self.evaluate(code, place)]
            }
            _ if call.arguments.is_empty() => return None,
            (Value::Socket, "send") | (Value::Store, "eval") | (Value::Method(..), "method") => {
                return None;
            }
            // No method is called so: this is a message.
            (_, "send") if call.has_text(|text| text.contains([' ', '{', '@', '/'])) => {
                return None;
            }
            (receiver, "method" | "public_method" | "singleton_method") => {
                names().map(|name| Value::Method(Box::new(receiver.clone()), name)).collect()
            }
            (_, "instance_method") => {
                names().map(|name| Value::Method(Box::new(Value::Caller), name)).collect()
            }
            (_, "alias_method") => {
                let original = Call::new(&Value::Caller, "send", rest);
                vec![self.dispatch(&original, place)]
            }
            (receiver, name) if listed(SENDS, name) => {
                // An explicit receiver hides Kernel's private methods, except from `send`.
                let receiver = &Value::either(
                    [receiver.clone()].into_iter().chain(
                        names()
                            .any(|name| name.is_some_and(|n| listed("system exec spawn `", &n)))
                            .then_some(Value::Caller),
                    ),
                );
                let call = Call { receiver, arguments: rest, ..*call };
                names().map(|name| self.forward(name.as_deref(), &call, place)).collect()
            }
            (receiver, name) if listed(EVALS, name) => {
                let inner = Value::either([self.own.clone(), receiver.clone()]);
                let outer = std::mem::replace(&mut self.own, inner);
                let values = call
                    .first()
                    .spellings()
                    .iter()
                    .map(|code| self.evaluate(code, place))
                    .collect();
                self.own = outer;
                values
            }
            _ => return None,
        };
        Some(Value::either(values))
    }

    fn forward(&mut self, name: Option<&str>, call: &Call<'_>, place: &Location<'_>) -> Value {
        self.follow(name, place, |walk, name| walk.dispatch(&Call { name, ..*call }, place))
    }

    fn evaluate(&mut self, code: &str, place: &Location<'_>) -> Value {
        self.follow(Some(code).filter(|code| !code.contains(HOLE)), place, |walk, code| {
            walk.program(code);
            Value::Unknown
        })
    }

    fn follow(
        &mut self,
        target: Option<&str>,
        place: &Location<'_>,
        go: impl FnOnce(&mut Self, &str) -> Value,
    ) -> Value {
        self.indirect_calls += 1;
        let Some(target) =
            target.filter(|_| self.indirect_calls <= MAX_INDIRECT_CALLS && self.depth < MAX_DEPTH)
        else {
            self.flag(RiskKind::Dynamic, place);
            return Value::Unknown;
        };
        self.depth += 1;
        let value = go(self, target);
        self.depth -= 1;
        value
    }
}
