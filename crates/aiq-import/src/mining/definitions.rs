//! The names that a source file defines, each with its signature and none of its body.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::code::{Code, squeezed, words};
use super::paths::Language;
use super::pattern;

/// Where a method has no word that declares it, these look like one.
const KEYWORDS: [&str; 9] = ["catch", "else", "for", "function", "if", "return", "switch", "try", "while"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    /// The signature of the class, type or block in which it stands.
    pub owner: Option<String>,
    pub signature: String,
    pub is_private: bool,
}

struct Patterns {
    /// Its members are definitions too.
    container: Regex,
    function: Regex,
    value: Regex,
}

pub fn of(code: &Code) -> Vec<Definition> {
    let mut found = Vec::new();
    collect(code, 0..code.lines.len(), None, &mut found);
    found
}

fn collect(code: &Code, within: Range<usize>, owner: Option<&str>, found: &mut Vec<Definition>) {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s*(?:self|this)\.(\w+)\s*(:[^=]+)?=[^=]"));
    let Patterns { container, function, value } = patterns(code.language);
    for (lines, head) in code.declarations(within) {
        let bare = code.bare[head].trim();
        let named = |pattern: &Regex| {
            let name = pattern.captures(bare)?.iter().skip(1).flatten().last().map_or("", |it| it.as_str());
            let is_declared = code.language == Language::Python || code.language.is_compiled();
            (is_declared || !KEYWORDS.contains(&name)).then_some(name)
        };
        let mut define = |name: &str, signature: String| {
            let is_private = is_private(code.language, name, bare, owner);
            found.push(Definition { name: name.into(), owner: owner.map(Into::into), signature, is_private });
        };
        if let Some(name) = named(container) {
            let signature = signature(code, head..lines.end);
            define(name, signature.clone());
            collect(code, head + 1..lines.end, Some(&signature), found);
        } else if let Some(name) = named(function) {
            let is_property = code.bare[lines.start].trim() == "@property";
            define(
                name,
                format!(
                    "{}{}",
                    if is_property { "@property " } else { "" },
                    signature(code, head..lines.end)
                ),
            );
            let attributes = code.bare[lines].iter().filter_map(|line| ATTRIBUTE.captures(line));
            attributes.filter(|_| !code.language.is_compiled()).for_each(|it| define(&it[1], it[1].into()));
        } else if let Some(name) = named(value) {
            let declared = code.lines[head][..code.bare[head].len()].split('=').next().unwrap_or_default();
            define(name, squeezed(declared).trim_end_matches([',', ';', '{', ' ']).into());
        }
    }
    found.retain(|it| !it.name.is_empty());
}

/// Up to where its body begins.
fn signature(code: &Code, lines: Range<usize>) -> String {
    let mut text = String::new();
    let mut depth = 0usize;
    'lines: for line in lines {
        let bare = &code.bare[line];
        for (at, symbol) in bare.char_indices() {
            let opens_body = match symbol {
                ':' => code.language == Language::Python,
                '{' => !bare[at..].starts_with("{}") || at + 2 == bare.len(),
                '=' => code.language == Language::JavaScript && bare[at..].starts_with("=>"),
                _ => symbol == ';',
            };
            if depth == 0 && opens_body {
                text += &code.lines[line][..at];
                break 'lines;
            }
            depth = (depth + usize::from("([{".contains(symbol)))
                .saturating_sub(usize::from(")]}".contains(symbol)));
        }
        text += &code.lines[line][..bare.len()];
        text.push(' ');
        if code.language == Language::Go && bare.ends_with(" (") {
            break;
        }
    }
    squeezed(&text).replace("( ", "(").replace(", )", ")").replace(" )", ")")
}

fn is_private(language: Language, name: &str, head: &str, owner: Option<&str>) -> bool {
    let owner_is = |kinds: &[&str]| words(owner.unwrap_or_default()).any(|word| kinds.contains(&word));
    match language {
        Language::Go => !name.starts_with(char::is_uppercase),
        Language::Rust => {
            !head.starts_with("pub ")
                && !head.starts_with("macro_rules")
                && !owner_is(&["trait", "for", "enum"])
        }
        _ => name.starts_with('_') && !name.ends_with("__") || words(head).any(|word| word == "private"),
    }
}

/// The last group that takes part holds the name.
fn patterns(language: Language) -> &'static Patterns {
    static ALL: LazyLock<[Patterns; 5]> = LazyLock::new(|| {
        let exported = r"^(?:(?:export|default|declare|abstract) )*";
        let public = r"^(?:pub(?:\([^)]*\))? )?";
        [
            [r"^class (\w+)".into(), r"^(?:async )?def (\w+)".into(), r"^(\w+)\s*(?::\s*\S|=[^=])".into()],
            [
                format!(r"{exported}(?:class|interface|enum|namespace) (\w+)|{exported}type (\w+).*= \{{$"),
                format!(
                    r"{exported}(?:async )?function\*? *(\w+)|{exported}(?:const |let |(?:module\.)?exports\.)(\w+).*= *(?:async *)?(?:function|\(.*=>|\($|\w+ =>)|^(?:(?:static|async|get|set|public|private|protected) )*\*?(\w+)\??(?:<.*>)?\((?:$|.*\)(?::.*| *\{{.*)$)"
                ),
                format!(r"{exported}(?:const|let|var|type) (\w+)|^(?:module\.)?exports\.(\w+)|^(?:\w+ )*(\w+)\??(?::| =)"),
            ],
            [
                format!(r"{public}(?:unsafe )?(?:struct|enum|trait|mod) (\w+)|^(?:unsafe )?impl\b"),
                format!(r"{public}(?:(?:const|async|unsafe) )*fn (\w+)|^macro_rules! (\w+)"),
                format!(r"{public}(?:const|static|type) (\w+)|{public}(\w+): |^([A-Z]\w*)"),
            ],
            [
                r"^type (\w+).* (?:struct|interface) \{|^(?:const|var|type) \($".into(),
                r"^func (?:\([^)]*\) )?(\w+)".into(),
                r"^(?:const|var|type) (\w+)|^(?:package|import)\b|^(\w+)".into(),
            ],
            [
                r"\b(?:class|interface|enum|struct|module|record) (\w+)".into(),
                r"^def (?:self\.)?(\w+)|^(?:[\w<>\[\],*&:]+ +)+[*&]?(\w+)\(|^(\w+)\(\) *\{".into(),
                r"^(?:\w+ +)+(\w+) *=".into(),
            ],
        ]
        .map(|[container, function, value]: [String; 3]| Patterns {
            container: pattern(&container),
            function: pattern(&function),
            value: pattern(&value),
        })
    });
    &ALL[language as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_has_its_signature_and_none_of_its_body() {
        for (language, text, expected) in [
            (
                Language::Python,
                "LIMIT = 9\nclass A(B):\n    \"\"\"x = 1\"\"\"\n    def f(\n        self, a: str = ':',  # why\n    ) -> int: return 1\n    def _g(self):\n        self.size = 2\n",
                "LIMIT|class A(B)|def f(self, a: str = ':') -> int|-def _g(self)|size",
            ),
            (
                Language::JavaScript,
                "export const f = (a, { b }) => a + b;\nclass A {\n  static g(c = 1) {\n    if (c) {}\n  }\n}\nexports.h = function (d) { return d; };\n",
                "export const f = (a, { b })|class A|static g(c = 1)|exports.h = function (d)",
            ),
            (
                Language::Rust,
                "pub trait T {\n    #[inline]\n    fn f<'a>(&'a self) -> u8\n    where\n        Self: Sized,\n    {\n        1\n    }\n}\nfn g() { 2 }\npub struct S {\n    n: u8,\n}\n",
                "pub trait T|fn f<'a>(&'a self) -> u8 where Self: Sized,|-fn g()|pub struct S|-n: u8",
            ),
            (
                Language::Go,
                "package a\n\ntype S struct {\n\tN int\n}\n\nfunc (s S) F(a interface{}) int { return 1 }\nfunc g() {}\n",
                "type S struct|N int|func (s S) F(a interface{}) int|-func g()",
            ),
        ] {
            let shown = |it: Definition| format!("{}{}", if it.is_private { "-" } else { "" }, it.signature);
            assert_eq!(
                Vec::from_iter(of(&Code::new(language, text)).into_iter().map(shown)).join("|"),
                expected
            );
        }
    }
}
