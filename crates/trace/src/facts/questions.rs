//! The facts that serve a question of their own. `quotation.rb` and `test_order.rb` write these.

use serde::{Deserialize, Serialize};

use super::models::text;
use crate::trace::{StepId, Trace};
use crate::value::Value;

/// Why a process has sent its steps, when nothing has failed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Observation {
    /// The text of `--output` has appeared.
    Quoted,
    /// It is ending, and its cost was asked about.
    Measured,
}

pub struct Quoted<'a> {
    /// How many steps came before.
    pub at: StepId,
    /// The last step of the innermost recorded call.
    pub after: Option<StepId>,
    /// The string that holds it, unless it was being written.
    pub string: Option<Value<'a>>,
    /// What came before it, the text as the program had it, and what came after.
    pub text: [String; 3],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Framework {
    Minitest,
    RSpec,
    TestUnit,
}

#[derive(Debug, Clone, Copy)]
pub struct TestOrder {
    pub framework: Framework,
    /// If the order is random.
    pub seed: Option<i64>,
}

impl Trace {
    /// The latest appearance of the text of `--output`.
    pub fn quoted(&self) -> Option<Quoted<'_>> {
        self.logged.iter().rev().find_map(|logged| {
            let (_, fields) = self.kind_and_fields(logged.datum).filter(|it| it.0 == "quoted")?;
            let [string, before, quoted, after] = fields[..] else { return None };
            Some(Quoted {
                at: logged.at,
                after: logged.after,
                string: Some(string).filter(|it| !it.is_nil()),
                text: [text(before)?, text(quoted)?, text(after)?],
            })
        })
    }

    pub fn test_order(&self) -> Option<TestOrder> {
        let [framework, seed] = self.standing("order").next_back()?[..] else { return None };
        let framework = match &*framework.text() {
            "minitest" => Framework::Minitest,
            "rspec" => Framework::RSpec,
            _ => Framework::TestUnit,
        };
        Some(TestOrder { framework, seed: seed.integer() })
    }
}
