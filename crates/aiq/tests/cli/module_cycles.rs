//! Within a crate, modules depend on each other one way.
//!
//! Each module with children is judged apart: its children, each with all that lies below it, and its own file. A
//! name counts for the module that defines it, however it is re-exported. Code under `#[cfg(test)]` does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

use crate::support::{Project, repository};

/// The modules of aiq-suite that are not generators. Only these are judged there.
const SUITE_CORE: [&str; 6] = ["error", "files", "kit", "mint", "open_ended", "suite"];
/// A name is followed through this many imports.
const MOST_REEXPORTS: usize = 6;

/// Such as `["crate", "audit", "proof"]`.
type Segments = Vec<String>;
type Graph = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    /// What each imported name stands for, as written.
    imports: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// Every path that it writes, and whether only to re-export it.
    mentions: Vec<(Segments, bool)>,
    defined: BTreeSet<String>,
    has_item_macros: bool,
}

impl Module {
    fn import(&mut self, mut path: Segments, tree: &UseTree, is_reexport: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree, is_reexport));
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                return self.mentions.push((path, is_reexport));
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.imports.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        self.mentions.push((path, is_reexport));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Const(it) => (&it.attrs, Some(&it.ident)),
            Item::Enum(it) => (&it.attrs, Some(&it.ident)),
            Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
            Item::Static(it) => (&it.attrs, Some(&it.ident)),
            Item::Struct(it) => (&it.attrs, Some(&it.ident)),
            Item::Trait(it) => (&it.attrs, Some(&it.ident)),
            Item::Type(it) => (&it.attrs, Some(&it.ident)),
            Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
            Item::Impl(it) => (&it.attrs, None),
            Item::Use(it) if !is_for_tests(&it.attrs) => {
                return self.import(Vec::new(), &it.tree, !matches!(it.vis, Visibility::Inherited));
            }
            _ => return,
        };
        if !is_for_tests(attributes) {
            self.has_item_macros |= matches!(item, Item::Macro(_)) && name.is_none();
            self.defined.extend(name.map(ToString::to_string));
            visit::visit_item(self, item);
        }
    }

    fn visit_expr_reference(&mut self, reference: &syn::ExprReference) {
        if !is_for_tests(&reference.attrs) {
            visit::visit_expr_reference(self, reference);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        // A lone lower-case name is a variable, even if a module shares it.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.mentions.push((segments, false));
        }
        visit::visit_path(self, path);
    }

    /// A macro's arguments need not be Rust, so they are scanned as words.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let code = text.split('"').step_by(2);
        let words = code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)));
        let paths =
            words.filter(|word| word.contains("::")).map(|word| word.split("::").map(Into::into).collect());
        self.mentions.extend(paths.map(|path| (path, false)));
        visit::visit_macro(self, call);
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(source: &Path) -> Self {
        let mut read = Self::default();
        read.add(vec!["crate".into()], source, &items(&source.join("lib.rs")));
        read
    }

    fn add(&mut self, path: Segments, folder: &Path, own_items: &[Item]) {
        let mut module = Module::default();
        for item in own_items {
            module.visit_item(item);
            if let Item::Mod(child) = item
                && !is_for_tests(&child.attrs)
            {
                let name = child.ident.to_string();
                let below = folder.join(&name);
                let file =
                    Some(below.with_extension("rs")).filter(|it| it.exists()).unwrap_or(below.join("mod.rs"));
                let content =
                    child.content.as_ref().map_or_else(|| items(&file), |(_, inline)| inline.clone());
                self.add([&path[..], &[name]].concat(), &below, &content);
            }
        }
        self.0.insert(path, module);
    }

    /// The module that a path written in `from` names, or that defines its item. `None` if it is not this crate's.
    fn resolve(&self, from: &[String], path: &[String], depth: usize) -> Option<Segments> {
        let Some((first, rest)) = path.split_first() else { return Some(from.into()) };
        let module = &self.0[from];
        let child = [from, std::slice::from_ref(first)].concat();
        let through = |written: &[String], rest: &[String]| {
            self.resolve(from, &[written, rest].concat(), depth.checked_sub(1)?)
        };
        match first.as_str() {
            "crate" => self.resolve(&from[..1], rest, depth),
            "super" => self.resolve(&from[..from.len() - 1], rest, depth),
            "self" => self.resolve(from, rest, depth),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, depth),
            _ if module.defined.contains(first) => Some(from.into()),
            _ => match module.imports.get(first) {
                Some(written) if written[0] == *first => None,
                Some(written) => through(written, rest),
                None => {
                    let globbed = module
                        .globs
                        .iter()
                        .filter(|glob| glob[0] != *first)
                        .find_map(|glob| through(glob, path));
                    // What a macro defines cannot be seen, but only this module can be its source.
                    globbed.or_else(|| module.has_item_macros.then(|| from.into()))
                }
            },
        }
    }

    /// Each as `a -> b -> a`.
    fn cycles(&self) -> Vec<String> {
        let mut graphs: BTreeMap<&[String], Graph> = BTreeMap::new();
        for (from, module) in &self.0 {
            for (path, is_reexport) in &module.mentions {
                let Some(to) = self.resolve(from, path, MOST_REEXPORTS) else { continue };
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                let node = |path: &[String]| path[..path.len().min(shared + 1)].join("::");
                let is_parents_reexport = *is_reexport && shared == from.len();
                if *from != to && !is_parents_reexport {
                    graphs
                        .entry(&from[..shared])
                        .or_default()
                        .entry(node(from))
                        .or_default()
                        .insert(node(&to));
                }
            }
        }
        graphs.values().flat_map(shortest_cycles).collect()
    }
}

fn items(file: &Path) -> Vec<Item> {
    syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items
}

/// The shortest cycle through each node that lies on one, without repeats.
fn shortest_cycles(graph: &Graph) -> BTreeSet<String> {
    let through = |start: &String| {
        let mut trails = std::collections::VecDeque::from([vec![start.clone()]]);
        let mut seen = BTreeSet::new();
        while let Some(mut trail) = trails.pop_front() {
            let next = graph.get(&trail[trail.len() - 1]).cloned().unwrap_or_default();
            if next.contains(start) {
                let least = (0..trail.len()).min_by_key(|&index| &trail[index])?;
                trail.rotate_left(least);
                return Some(format!("{} -> {}", trail.join(" -> "), trail[0]));
            }
            let unseen = next.into_iter().filter(|node| seen.insert(node.clone()));
            trails.extend(unseen.map(|node| [&trail[..], &[node]].concat()));
        }
        None
    };
    graph.keys().filter_map(through).collect()
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let mut found = Vec::new();
    for folder in fs::read_dir(repository("crates")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let cycles = Crate::read(&folder.path().join("src")).cycles();
        let is_core = |module: &str| module.split("::").nth(1).is_none_or(|top| SUITE_CORE.contains(&top));
        let is_judged = |cycle: &String| name != "aiq-suite" || cycle.split(" -> ").all(is_core);
        found.extend(
            cycles
                .into_iter()
                .filter(is_judged)
                .map(|cycle| format!("{name}: {}", cycle.replace("crate::", ""))),
        );
    }
    found.sort();
    assert!(found.is_empty(), "modules use each other in a circle:\n{}", found.join("\n"));
}

fn cycles_of(files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new();
    files.iter().for_each(|(name, code)| _ = project.write(name, code));
    Crate::read(&project.path("")).cycles()
}

#[test]
fn a_cycle_is_found_through_reexports_folders_and_macros() {
    let siblings = cycles_of(&[
        ("lib.rs", "mod a; mod b; pub use a::A;"),
        ("a.rs", "pub struct A; fn f() { dbg!(crate::b::g()); }"),
        ("b/mod.rs", "mod inner; pub use inner::*;"),
        ("b/inner.rs", "use crate::{A as Other}; pub fn g() {}"),
    ]);
    assert_eq!(siblings, ["crate::a -> crate::b -> crate::a"]);
    let family =
        cycles_of(&[("lib.rs", "mod a; const N: u8 = a::M;"), ("a.rs", "pub const M: u8 = super::N;")]);
    assert_eq!(family, ["crate -> crate::a -> crate"]);
}

#[test]
fn a_reexport_a_variable_and_a_test_make_no_cycle() {
    let cycles = cycles_of(&[
        ("lib.rs", "mod a; mod b; pub use a::A; const N: u8 = 1; fn f(a: u8) -> u8 { a }"),
        ("a.rs", "pub struct A([u8; crate::N]); #[cfg(test)] mod tests { use crate::b::B; }"),
        ("b.rs", "pub struct B(crate::A);"),
    ]);
    assert_eq!(cycles, [""; 0]);
}
