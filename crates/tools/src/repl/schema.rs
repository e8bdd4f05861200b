//! Checks a value against a JSON schema that a script wrote.

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use girb_toolbox::ToolError;
use serde_json::Value;

const LOCATION: &str = "girb://script/schema";

pub struct Schema {
    schemas: Schemas,
    index: SchemaIndex,
}

impl Schema {
    pub fn compile(schema: &Value) -> Result<Schema, ToolError> {
        let mut compiler = Compiler::new();
        // By default a `$ref` may name a file, which would be read behind the guard's back.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let mut schemas = Schemas::new();
        let invalid = |error| ToolError::new(format!("The schema is not valid: {error:#}"));
        compiler.add_resource(LOCATION, schema.clone()).map_err(invalid)?;
        let index = compiler.compile(LOCATION, &mut schemas).map_err(invalid)?;
        Ok(Schema { schemas, index })
    }

    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.schemas.validate(value, self.index).map_err(|error| {
            // The first line only names the schema.
            let report = error.to_string();
            let problems = report.lines().skip(1).map(|line| line.trim_start_matches([' ', '-']));
            problems.collect::<Vec<_>>().join("; ")
        })
    }
}
