//! Says what a mistyped name was probably meant to be.

/// "did you mean …?" or, if none of the `known` names is near, a list of them.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.collect();
    let likeness = |other: &str| {
        strsim::normalized_damerau_levenshtein(name, other)
            .max(strsim::jaro_winkler(name, other) - 0.3)
    };
    match known
        .iter()
        .filter(|other| likeness(other) > 0.55)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "there is none".to_owned(),
        None => format!("there are `{}`", known.join("`, `")),
    }
}
