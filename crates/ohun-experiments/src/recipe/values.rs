//! A recipe's named values: budgets, overrides, and the steps that repeat for each of several.

use std::sync::LazyLock;

use regex::Regex;
use toml::{Table, Value};

use crate::suggest::nearest;

/// No step stands for more than this many.
const MOST_REPEATS: usize = 1000;
/// The keys beside named values and steps that can be overridden.
const TOP_KEYS: [&str; 3] = ["title", "lang", "seeds"];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([\w-]+)\}\}").expect("the pattern is valid"));

/// Changes to a recipe that its file does not make.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    /// One of the recipe's budgets, whose values replace the default ones.
    pub budget: Option<String>,
    /// Keys and what they become, in TOML or as bare text. A key is a named value, `lang` or `seeds`,
    /// or a model's name and a path into its step, with dots between.
    pub values: Vec<(String, String)>,
}

impl Overrides {
    /// The recipe with its values filled in and its steps repeated.
    pub(super) fn resolve(&self, mut file: Table) -> Result<Table, String> {
        let has_values = file.contains_key("values");
        let mut values = take_table(&mut file, "values")?;
        let mut budgets = take_table(&mut file, "budget")?;
        let mut changes = Vec::new();
        if let Some(name) = &self.budget {
            if !budgets.contains_key(name) {
                return Err(format!(
                    "there is no budget {name:?}; {}",
                    nearest(name, keys(&budgets))
                ));
            }
            changes.extend(take_table(&mut budgets, name)?);
        }
        let parse = |text: &String| text.parse().unwrap_or_else(|_| Value::String(text.clone()));
        changes.extend(self.values.iter().map(|(key, text)| (key.clone(), parse(text))));

        let mut in_steps = Vec::new();
        for (key, value) in changes {
            match key.split_once('.').unwrap_or((&key, "")) {
                (name, "") if TOP_KEYS.contains(&name) => drop(file.insert(key, value)),
                (name, _) if values.contains_key(name) => set(&mut values, &key, value)?,
                (name, "") => {
                    return Err(format!(
                        "there is no value {name:?}; {}",
                        nearest(name, keys(&values).chain(TOP_KEYS))
                    ));
                }
                (name, path) => in_steps.push((name.to_owned(), path.to_owned(), value)),
            }
        }

        let mut steps = Vec::new();
        for step in file.remove("step").iter().flat_map(items) {
            steps.extend(repeat(step.clone(), &values, has_values)?);
        }
        for (name, path, value) in in_steps {
            let name_of =
                |step: &Value| Some(step.get("model").or(step.get("name"))?.as_str()?.to_owned());
            let names: Vec<_> = steps.iter().flat_map(name_of).collect();
            let step = steps.iter_mut().find(|step| name_of(step).is_some_and(|own| own == name));
            let known = || nearest(&name, keys(&values).chain(names.iter().map(String::as_str)));
            let step = step
                .and_then(Value::as_table_mut)
                .ok_or_else(|| format!("there is no value or model {name:?}; {}", known()))?;
            set(step, &path, value)?;
        }
        if has_values {
            file.iter_mut().try_for_each(|(_, value)| fill(value, &values))?;
        }
        file.insert("step".to_owned(), steps.into());
        Ok(file)
    }

    /// Whether `text` was given from outside the recipe.
    pub(super) fn mention(&self, text: &str) -> bool {
        self.values.iter().any(|(_, given)| given.contains(text))
    }

    pub(super) fn as_comments(&self) -> String {
        let budget = self.budget.iter().map(|name| format!("\n# Run with the budget {name:?}.\n"));
        let values = self
            .values
            .iter()
            .map(|(key, text)| format!("\n# Run with {key:?} set to {:?}.\n", shown(text)));
        budget.chain(values).collect()
    }
}

/// `text` without the query of any endpoint in it, where some services put a key.
pub(super) fn shown(text: &str) -> &str {
    if text.contains("chat:") { text.split('?').next().unwrap_or(text) } else { text }
}

pub(super) fn hide_secrets(value: &mut Value) {
    match value {
        Value::String(text) => text.truncate(shown(text).len()),
        Value::Array(items) => items.iter_mut().for_each(hide_secrets),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| hide_secrets(value)),
        _ => {}
    }
}

/// The step once for each way to take one item of every list in its `each`. An item that is a table
/// gives its own names to its values.
fn repeat(mut step: Value, values: &Table, has_values: bool) -> Result<Vec<Value>, String> {
    let each =
        step.as_table_mut().map(|step| take_table(step, "each")).transpose()?.unwrap_or_default();
    if each.is_empty() && !has_values {
        return Ok(vec![step]);
    }
    let mut scopes = vec![values.clone()];
    for (name, mut list) in each {
        fill(&mut list, values)?;
        if scopes.len() * items(&list).len() > MOST_REPEATS {
            return Err(format!("a step is repeated more than {MOST_REPEATS} times"));
        }
        let with = |scope: &Table, item: &Value| {
            let own = item
                .as_table()
                .cloned()
                .unwrap_or_else(|| Table::from_iter([(name.clone(), item.clone())]));
            Table::from_iter(scope.clone().into_iter().chain(own))
        };
        scopes = scopes
            .iter()
            .flat_map(|scope| items(&list).iter().map(|item| with(scope, item)))
            .collect();
    }
    let filled = |scope: &Table| {
        let mut step = step.clone();
        fill(&mut step, scope).map(|()| step)
    };
    scopes.iter().map(filled).collect()
}

/// Puts each value in the place of its `{{name}}`. A string that is nothing else takes its type.
fn fill(value: &mut Value, values: &Table) -> Result<(), String> {
    let find = |name: &str| {
        values
            .get(name)
            .ok_or_else(|| format!("there is no value {name:?}; {}", nearest(name, keys(values))))
    };
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, values))?,
        Value::Table(table) => table.iter_mut().try_for_each(|(_, item)| fill(item, values))?,
        Value::String(text) => {
            let mut filled = text.clone();
            for (placeholder, [name]) in
                PLACEHOLDER.captures_iter(text).map(|found| found.extract())
            {
                let found = find(name)?;
                if placeholder == text {
                    *value = found.clone();
                    return Ok(());
                }
                filled = filled.replace(
                    placeholder,
                    &found.as_str().map_or_else(|| found.to_string(), str::to_owned),
                );
            }
            *text = filled;
        }
        _ => {}
    }
    Ok(())
}

/// Sets the key at a dotted path, and makes the tables on the way to it.
fn set(table: &mut Table, path: &str, value: Value) -> Result<(), String> {
    let Some((first, rest)) = path.split_once('.') else {
        table.insert(path.to_owned(), value);
        return Ok(());
    };
    let inner = table.entry(first).or_insert(Table::new().into()).as_table_mut();
    set(inner.ok_or_else(|| format!("`{first}` is not a table, and has no `{rest}`"))?, rest, value)
}

fn take_table(table: &mut Table, key: &str) -> Result<Table, String> {
    match table.remove(key) {
        Some(Value::Table(inner)) => Ok(inner),
        Some(_) => Err(format!("`{key}` must be a table")),
        None => Ok(Table::new()),
    }
}

/// Anything but a list is a list of one.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn keys(table: &Table) -> impl Iterator<Item = &str> {
    table.keys().map(String::as_str)
}
