//! The conditions of `if` and `when`, as far as the project's variant data settles them.

use serde_json::Value;

/// `None` for all but `var.name`, comparisons of one with a literal, `not`, `and` and `or`.
pub fn holds(condition: &str, variant_data: &Value) -> Option<bool> {
    if condition.contains(['(', '[', '\n']) {
        return None;
    }
    let all = |terms: &str| {
        terms.split(" and ").try_fold(true, |all, term| Some(all & term_holds(term, variant_data)?))
    };
    condition.split(" or ").try_fold(false, |any, terms| Some(any | all(terms)?))
}

fn term_holds(term: &str, data: &Value) -> Option<bool> {
    if let Some(negated) = term.trim().strip_prefix("not ") {
        return term_holds(negated, data).map(|holds| !holds);
    }
    for (sign, wanted) in [("==", true), ("!=", false)] {
        if let Some((left, right)) = term.split_once(sign) {
            return Some((value(left, data)? == value(right, data)?) == wanted);
        }
    }
    value(term, data)?.as_bool()
}

fn value(written: &str, data: &Value) -> Option<Value> {
    match written.trim() {
        "True" => Some(true.into()),
        "False" => Some(false.into()),
        written => match written.strip_prefix("var.") {
            Some(path) => path
                .split('.')
                .try_fold(data, |data, key| data.get(key))
                .filter(|it| !it.is_null())
                .cloned(),
            None => serde_json::from_str(&written.replace('\'', "\"")).ok(),
        },
    }
}
