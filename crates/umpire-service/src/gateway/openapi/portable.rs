//! Rewrites the document's schemas into the part of JSON Schema that code generators understand, and so that a
//! generated client can read the answers of a later release.

use serde_json::{Map, Value, json};

const SCHEMAS: &str = "#/components/schemas/";

pub(super) fn rewrite(document: &mut Value) {
    let Value::Object(schemas) = &mut document["components"]["schemas"] else { return };
    name_events(schemas);
    describe_as_answer(schemas, "ConfigAnswer");
    // The keys of a built-in game that is off are left out.
    let settings = json!(umpire_games::economy::Settings::default());
    schemas["ConfigAnswer"]["required"] = items(&schemas["ConfigAnswer"]["required"])
        .filter(|key| key.as_str().is_some_and(|key| settings.get(key).is_none()))
        .cloned()
        .collect();
    schemas["Unlocks"]["required"] = json!([]);
    merge_unions(schemas);
    simplify(document);
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("{SCHEMAS}{name}")})
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Makes each kind of event a schema that extends `Record`. An event of an unknown kind is then a plain `Record`.
fn name_events(schemas: &mut Map<String, Value>) {
    let kinds = schemas["Record"].as_object_mut().and_then(|record| record.shift_remove("oneOf"));
    let mut mapping = Map::new();
    for mut own in items(&kinds.unwrap_or_default()).cloned() {
        let tag = own["properties"].as_object_mut().and_then(|fields| fields.shift_remove("kind"));
        let kind = tag.as_ref().and_then(|tag| tag["const"].as_str()).unwrap_or_default();
        own["required"] = items(&own["required"]).filter(|name| *name != "kind").cloned().collect();
        // Generators take only one parent, so the fields of a shared struct are copied in.
        let own = resolve(schemas, &own).clone();
        let words = kind.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        let name = words.collect::<String>() + "Record";
        mapping.insert(kind.to_owned(), format!("{SCHEMAS}{name}").into());
        schemas.insert(name, json!({"allOf": [reference("Record"), own]}));
    }
    let record = &mut schemas["Record"];
    record["properties"]["kind"] = json!({"type": "string", "enum": mapping.keys().collect::<Vec<_>>()});
    record["properties"]["shard"] =
        json!({"type": "integer", "format": "int32", "description": "Only in the feed."});
    record["required"] = items(&record["required"]).cloned().chain(["kind".into()]).collect();
    record["discriminator"] = json!({"propertyName": "kind", "mapping": mapping});
}

/// The config's schemas are those of a file, which may leave keys out and may add none. In an answer it is the reverse.
fn describe_as_answer(schemas: &mut Map<String, Value>, name: &str) {
    let Some(Value::Object(schema)) = schemas.get_mut(name) else { return };
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    let mut required = Vec::new();
    let mut parts = Vec::new();
    for (key, property) in properties {
        let default = property.as_object_mut().and_then(|property| property.shift_remove("default"));
        required.extend(default.filter(|default| !default.is_null()).map(|_| json!(key)));
        let inner = fields(&property["properties"]).map(|(_, inner)| inner);
        let places =
            [&*property, &property["items"], &property["additionalProperties"]].into_iter().chain(inner);
        parts.extend(
            places.filter_map(|place| Some(place["$ref"].as_str()?.strip_prefix(SCHEMAS)?.to_owned())),
        );
    }
    required.extend(schema.get("required").into_iter().flat_map(items).cloned());
    schema.insert("required".into(), required.into());
    schema.shift_remove("additionalProperties");
    parts.iter().for_each(|part| describe_as_answer(schemas, part));
}

fn resolve<'a>(schemas: &'a Map<String, Value>, schema: &'a Value) -> &'a Value {
    let name = schema["$ref"].as_str().and_then(|path| path.strip_prefix(SCHEMAS));
    name.map_or(schema, |name| &schemas[name])
}

/// Makes each choice between objects one object, with the fields of them all. Generators either give such a choice no
/// fields, or fail on one that they don't know.
fn merge_unions(schemas: &mut Map<String, Value>) {
    for name in schemas.keys().cloned().collect::<Vec<_>>() {
        let union = &schemas[&name];
        let members = members_of(schemas, union);
        if members.is_empty() {
            continue;
        }
        // A choice between text and an object has no type in Go or C#, so it is left as any value.
        let is_object = members.iter().all(|member| member["type"] == "object");
        let mut merged = if is_object { merge(&members) } else { json!({}) };
        merged["description"] = union["description"].clone();
        schemas[&name] = merged;
    }
}

/// The choices of a union, with those of any union among them.
fn members_of<'a>(schemas: &'a Map<String, Value>, union: &'a Value) -> Vec<&'a Value> {
    let members = items(&union["anyOf"]).chain(items(&union["oneOf"])).map(|member| resolve(schemas, member));
    let flatten =
        |member| Some(members_of(schemas, member)).filter(|inner| !inner.is_empty()).unwrap_or(vec![member]);
    members.flat_map(flatten).collect()
}

fn merge(members: &[&Value]) -> Value {
    let mut properties = Map::new();
    for (name, schema) in members.iter().flat_map(|member| fields(&member["properties"])) {
        let earlier = properties.entry(name).or_insert_with(|| schema.clone());
        // Members differ only in which names a field may hold, such as `end` in each game's outcome.
        if ["$ref", "const", "type"].iter().any(|key| earlier.get(key) != schema.get(key)) {
            *earlier = json!({"type": "string"});
        }
    }
    let all_require =
        |name: &&Value| members.iter().all(|member| items(&member["required"]).any(|own| own == *name));
    let required: Vec<_> = items(&members[0]["required"]).filter(all_require).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

fn simplify(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(simplify),
        Value::Object(schema) => {
            schema.values_mut().for_each(simplify);
            simplify_one(schema);
        }
        _ => {}
    }
}

fn simplify_one(schema: &mut Map<String, Value>) {
    // OpenAPI has only signed formats, and generators take any other for 32 bits.
    match schema.get("format").and_then(Value::as_str) {
        Some("uint8" | "uint16") => schema["format"] = "int32".into(),
        Some("uint32" | "uint64") => schema["format"] = "int64".into(),
        _ => {}
    }
    // A generated enum throws on a name that it doesn't know.
    if let Some(names) = schema.shift_remove("enum") {
        let known: Vec<_> = items(&names).filter_map(Value::as_str).collect();
        schema.insert("description".into(), format!("So far one of: {}.", known.join(", ")).into());
        schema.insert("x-extensible-enum".into(), names);
    }
    // What is left of `anyOf` means "this or null", which generators know only as `oneOf`.
    if let Some(choices) = schema.shift_remove("anyOf") {
        schema.insert("oneOf".into(), choices);
    }
    if let Some((pattern, values)) = schema.shift_remove("patternProperties").iter().flat_map(fields).next() {
        schema.insert("propertyNames".into(), json!({"pattern": pattern}));
        schema.insert("additionalProperties".into(), values.clone());
    }
    if schema.contains_key("prefixItems") {
        schema.insert("items".into(), json!({}));
    }
    // Unless it is told this, Go's generator refuses a field that it doesn't know.
    if schema.contains_key("properties") {
        schema.entry("additionalProperties").or_insert(true.into());
    }
    schema.retain(|key, value| !(value.is_null() && matches!(key.as_str(), "default" | "description")));
}
