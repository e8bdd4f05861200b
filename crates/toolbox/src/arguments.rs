//! Tools' schemas, kept small, and the reading of arguments that may miss them.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::ToolError;

/// Keywords that cost bytes in every request, or that some providers and clients reject.
const DROPPED_KEYWORDS: [&str; 4] = ["$schema", "title", "format", "default"];

/// A schema may refer to itself.
const MAX_SCHEMA_DEPTH: usize = 6;

/// Each is made once, since that takes longer than a quick call does.
pub fn schema_of<T: JsonSchema + 'static>() -> Arc<Value> {
    static MADE: Mutex<BTreeMap<TypeId, Arc<Value>>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().expect("not poisoned");
    made.entry(TypeId::of::<T>()).or_insert_with(|| make_schema::<T>().into()).clone()
}

fn make_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(|schema: &mut schemars::Schema| {
            schema.as_object_mut().map(simplify);
        }));
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let keywords = schema.as_object_mut().expect("arguments are a struct");
    keywords.shift_remove("description");
    keywords.entry("properties").or_insert(json!({}));
    schema
}

fn simplify(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, value| {
        let is_unsigned_bound = keyword == "minimum" && *value == 0;
        !DROPPED_KEYWORDS.contains(&keyword.as_str()) && !is_unsigned_bound
    });
    // An optional argument is simply left out of `required`.
    if let Some(Value::Array(types)) = schema.get("type") {
        let kind = types.iter().find(|kind| *kind != "null").cloned();
        schema.insert("type".into(), kind.unwrap_or_default());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

/// For a tool that takes none.
#[derive(serde::Deserialize, JsonSchema)]
pub struct NoArguments {}

pub fn parse<T: DeserializeOwned + JsonSchema + 'static>(
    arguments: &Value,
) -> Result<T, ToolError> {
    let schema = schema_of::<T>();
    let fields = Value::Object(tidied(arguments, &schema)?);
    serde_path_to_error::deserialize(fields).map_err(|error| rejection(error, &schema))
}

/// Forgives the slips of small models that leave no doubt: quoted numbers, one text for a list,
/// and `null` for absent where the schema has no place for it.
pub fn tidied(arguments: &Value, schema: &Value) -> Result<Map<String, Value>, ToolError> {
    let mut fields = match arguments {
        Value::Object(fields) => fields.clone(),
        Value::Null => Map::new(),
        _ => return Err(rejection("they are not a JSON object", schema)),
    };
    fields.retain(|name, value| {
        let declared = schema["properties"].get(name).or(schema.get("additionalProperties"));
        !value.is_null() || declared.is_some_and(|it| allows_null(it, schema, MAX_SCHEMA_DEPTH))
    });
    for (name, value) in &mut fields {
        let wanted = schema["properties"][name]["type"].as_str();
        let quoted = value.as_str().filter(|_| wanted != Some("string"));
        let unquoted = quoted.and_then(|text| serde_json::from_str::<Value>(text).ok());
        match (wanted, unquoted) {
            (Some("integer" | "number"), Some(unquoted @ Value::Number(_)))
            | (Some("boolean"), Some(unquoted @ Value::Bool(_)))
            | (Some("array"), Some(unquoted @ Value::Array(_))) => *value = unquoted,
            (Some("array"), _) if value.is_string() => *value = json!([value]),
            _ => {}
        }
        // Gemini writes every number as a float.
        if let (Some("integer"), Some(number)) = (wanted, value.as_f64())
            && value.is_f64()
            && number.fract() == 0.0
        {
            *value = json!(number as i64);
        }
    }
    Ok(fields)
}

fn allows_null(schema: &Value, root: &Value, depth: usize) -> bool {
    let (Value::Object(keywords), Some(depth)) = (schema, depth.checked_sub(1)) else {
        return *schema == true;
    };
    let allows = |schema: &Value| allows_null(schema, root, depth);
    // `nullable` is OpenAPI's way, which servers made from such a description keep.
    schema["nullable"] == true
        || keywords.iter().all(|(keyword, value)| match (keyword.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().any(|kind| kind == "null"),
            ("type", kind) => kind == "null",
            ("enum", Value::Array(choices)) => choices.contains(&Value::Null),
            ("const", value) => value.is_null(),
            ("anyOf" | "oneOf", Value::Array(choices)) => choices.iter().any(allows),
            ("allOf", Value::Array(parts)) => parts.iter().all(allows),
            ("not", excluded) => !allows(excluded),
            ("$ref", Value::String(place)) => {
                root.pointer(place.trim_start_matches('#')).is_none_or(allows)
            }
            _ => true,
        })
}

pub fn rejection(problem: impl std::fmt::Display, schema: &Value) -> ToolError {
    ToolError(json!({"error": format!("Wrong arguments: {problem}."), "schema": schema}))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    /// Not sent.
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Arguments {
        /// Where.
        title: String,
        line: Option<usize>,
        #[serde(default)]
        all: bool,
    }

    #[test]
    fn schemas_hold_only_what_a_model_needs() {
        let expected = json!({
            "type": "object",
            "properties": {
                "title": {"description": "Where.", "type": "string"},
                "line": {"type": "integer"},
                "all": {"type": "boolean"},
            },
            "required": ["title"],
        });
        assert_eq!(*schema_of::<Arguments>(), expected);
    }

    #[test]
    fn forgives_slips_that_leave_no_doubt() {
        let expected = Arguments { title: "12".into(), line: Some(3), all: true };
        assert_eq!(parse(&json!({"title": "12", "line": "3", "all": "true"})), Ok(expected));
        let expected = Arguments { title: "a".into(), line: Some(3), all: false };
        assert_eq!(parse(&json!({"title": "a", "line": 3.0, "all": null})), Ok(expected));
    }

    #[test]
    fn null_is_kept_wherever_the_schema_allows_it() {
        let allowing = [
            json!({"type": ["string", "null"]}),
            json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}),
            json!({"type": "string", "nullable": true}),
            json!({"enum": ["a", null]}),
            json!({"$ref": "#/$defs/maybe"}),
            json!({"description": "Anything"}),
            json!(true),
        ];
        let refusing = [
            json!({"type": "string"}),
            json!({"enum": ["a"]}),
            json!({"allOf": [{"$ref": "#/$defs/maybe"}, {"type": "string"}]}),
            json!({"$ref": "#/properties/owner"}),
        ];
        let keeps = |owner: &Value| {
            let schema =
                json!({"properties": {"owner": owner}, "$defs": {"maybe": {"type": ["null"]}}});
            tidied(&json!({"owner": null}), &schema).unwrap().contains_key("owner")
        };
        allowing.iter().for_each(|schema| assert!(keeps(schema), "{schema}"));
        refusing.iter().for_each(|schema| assert!(!keeps(schema), "{schema}"));
    }

    #[test]
    fn an_error_names_the_field() {
        let error = parse::<Arguments>(&json!({"title": "a", "line": "three"})).unwrap_err().0;
        assert!(
            error["error"].as_str().unwrap().starts_with("Wrong arguments: line: invalid type")
        );
        assert_eq!(error["schema"]["required"], json!(["title"]));
    }
}
