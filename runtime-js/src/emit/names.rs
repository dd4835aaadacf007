//! JavaScript identifiers and literals for what the user wrote. All of them are printable ASCII.

use std::fmt::Write;

use rustc_hash::FxHashMap;

/// Hands out distinct identifiers. Each has a separator that no keyword and no name of the runtime
/// ends with, then a number if the stem is already taken.
pub struct Names {
    separator: char,
    uses: FxHashMap<String, u32>,
}

impl Names {
    pub fn new(separator: char) -> Self {
        Names { separator, uses: FxHashMap::default() }
    }

    pub fn fresh(&mut self, name: &str) -> String {
        let plain: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let stem = match plain.trim_start_matches(|c: char| !c.is_ascii_alphabetic()) {
            "" => "v",
            stem => stem,
        };
        let uses = self.uses.entry(stem.to_owned()).or_default();
        *uses += 1;
        match *uses {
            1 => format!("{stem}{}", self.separator),
            number => format!("{stem}{}{number}", self.separator),
        }
    }
}

/// The property for a struct's field, which cannot be one that JavaScript or the runtime uses.
pub fn slot(field: &str) -> String {
    field.chars().fold("$".to_owned(), |mut slot, c| {
        match c {
            _ if c.is_ascii_alphanumeric() || c == '_' => slot.push(c),
            _ => _ = write!(slot, "${:x}$", u32::from(c)),
        }
        slot
    })
}

/// A string literal that is also safe inside an HTML `<script>`.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok('\n') => literal.push_str("\\n"),
            Ok(c @ ('"' | '\\')) => literal.extend(['\\', c]),
            Ok(c @ ' '..='~') if c != '<' => literal.push(c),
            _ => _ = write!(literal, "\\u{unit:04x}"),
        }
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_read_alike_stay_distinct() {
        let mut names = Names::new('_');
        let fresh = ["a", "a", "a_2", "á", "é", "class", "__proto__"].map(|name| names.fresh(name));
        assert_eq!(fresh, ["a_", "a_2", "a_2_", "v_", "v_2", "class_", "proto___"]);
        assert_ne!(slot("á"), slot("é"));
    }

    #[test]
    fn literals_hold_any_text_as_ascii() {
        let text = "</script>\u{2028}\"\\\n\0🙂";
        let literal = quote(text);
        assert!(literal.is_ascii() && !literal.contains('<'));
        assert_eq!(serde_json::from_str::<String>(&literal).unwrap(), text);
    }
}
