//! Requests that run code to describe a Rails application, its routes and its models, or to query it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::evaluation::{Code, Evaluated};
use crate::rails::{Callback, Permits};
use crate::request;

#[derive(Debug, Serialize)]
pub struct DescribeProject {
    pub seconds: f64,
}
request!(DescribeProject, "rails_project", Evaluated<ProjectFacts>);

#[derive(Debug, Deserialize)]
pub struct ProjectFacts {
    pub name: String,
    pub settings: Map<String, Value>,
    pub database: Option<Map<String, Value>>,
    pub models: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ListRoutes {
    pub seconds: f64,
}
request!(ListRoutes, "rails_routes", Evaluated<Vec<Route>>);

#[derive(Debug, Deserialize)]
pub struct Route {
    pub name: Option<String>,
    pub verb: String,
    pub path: String,
    pub endpoint: String,
}

#[derive(Debug, Serialize)]
pub struct DescribeModel {
    pub name: String,
    pub seconds: f64,
}
request!(DescribeModel, "rails_model", Evaluated<ModelFacts>);

#[derive(Debug, Deserialize)]
pub struct ModelFacts {
    pub name: String,
    pub table: Option<String>,
    /// Where the class, its concerns and its superclasses are defined.
    pub files: Vec<PathBuf>,
    /// Why there are no columns.
    pub problem: Option<String>,
    #[serde(default)]
    pub columns: Vec<String>,
    #[serde(default)]
    pub indexes: Vec<String>,
    pub associations: Vec<Declaration>,
    pub validations: Vec<Declaration>,
    pub enums: Vec<Declaration>,
    pub callbacks: Vec<Callback>,
    pub scopes: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Declaration {
    /// Such as `has_many` or `presence`.
    pub kind: String,
    pub names: Vec<String>,
    pub options: String,
}

#[derive(Debug, Serialize)]
pub struct RunQuery {
    #[serde(flatten)]
    pub code: Code,
    pub permits: Permits,
    pub max_rows: usize,
    pub explain: bool,
}
request!(RunQuery, "rails_query", Evaluated<QueryResult>);

#[derive(Debug, Deserialize)]
pub struct QueryResult {
    /// Either this or `rows`.
    pub value: Option<String>,
    pub rows: Option<Vec<String>>,
    #[serde(default)]
    pub more: bool,
    pub plans: Vec<String>,
}
