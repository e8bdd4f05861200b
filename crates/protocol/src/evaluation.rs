//! Requests that run code in the program.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::rails::Effects;
use crate::request;
use crate::state::{Described, Input, Location, RubyError, Variable};

#[derive(Debug, Clone, Serialize)]
pub struct Code {
    pub code: String,
    pub seconds: f64,
    /// Run in the frame that raised the last exception, and not in the current one.
    pub at_raise: bool,
}

#[derive(Debug, Deserialize)]
pub struct Evaluated<T> {
    /// Absent when the code raised or was stopped.
    pub value: Option<T>,
    pub output: String,
    pub error: Option<RubyError>,
    pub stopped: Option<Stopped>,
    /// Only in Rails.
    pub effects: Option<Effects>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopped {
    Timeout,
    Interrupted,
}

#[derive(Debug, Serialize)]
pub struct Evaluate(pub Code);
request!(Evaluate, "evaluate", Evaluated<Evaluation>);

#[derive(Debug, Deserialize)]
pub struct Evaluation {
    pub value: Described,
    /// The program's locals that the code assigned to, with the values that they had.
    pub overwritten: Vec<Variable>,
}

#[derive(Debug, Serialize)]
pub struct Inspect(pub Code);
request!(Inspect, "inspect", Evaluated<Inspection>);

#[derive(Debug, Deserialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub value: Described,
    pub ancestors: Vec<String>,
    pub instance_variables: Vec<Variable>,
    /// What else there is to say about this kind of value, such as its size.
    pub details: Map<String, Value>,
}

#[derive(Debug, Serialize)]
pub struct ListMethods(pub Code);
request!(ListMethods, "methods", Evaluated<MethodList>);

#[derive(Debug, Deserialize)]
pub struct MethodList {
    pub class: String,
    pub methods: Vec<Method>,
    /// Filled when the value is a class or a module.
    pub instance_methods: Vec<Method>,
}

#[derive(Debug, Deserialize)]
pub struct Method {
    pub name: String,
    pub owner: String,
    pub singleton: bool,
    /// As `Method#parameters` gives them: a kind, and a name unless the method is written in C.
    pub parameters: Vec<(String, Option<String>)>,
    pub behind: Option<Behind>,
}

/// Said of a method that is reached by `super` from a prepended module.
#[derive(Debug, Deserialize)]
pub struct Behind {
    /// That module.
    pub owner: String,
    /// Where the method itself is.
    pub location: Option<Location>,
}

/// Finds the definition of the code's value, or of its method `method`.
#[derive(Debug, Serialize)]
pub struct Locate {
    #[serde(flatten)]
    pub receiver: Code,
    pub method: Option<String>,
    pub of_instances: bool,
    /// If a local variable has the method's name, find the definition of its value instead.
    pub maybe_variable: bool,
}
request!(Locate, "locate", Evaluated<Definition>);

#[derive(Debug, Deserialize)]
pub struct Definition {
    /// Absent for what is written in C.
    pub location: Option<Location>,
    /// The input that holds the definition, when it is in no file.
    pub typed: Option<Input>,
    pub method: Option<Method>,
    /// The files that add methods to a class.
    #[serde(default)]
    pub files: Vec<PathBuf>,
    /// What a prepended method reaches by `super`, in that order.
    #[serde(default)]
    pub behind: Vec<Definition>,
    pub declared: Option<Declared>,
}

/// Said of a method that Rails generated.
#[derive(Debug, Deserialize)]
pub struct Declared {
    /// Each declaration that could have led to it: the macro, and the name that it was given.
    pub by: Vec<(String, String)>,
    /// Those of the model and its ancestors.
    pub files: Vec<PathBuf>,
}
