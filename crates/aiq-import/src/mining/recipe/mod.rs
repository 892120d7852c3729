//! How a project's dependencies are installed and its tests are run. Each kind of project gives ways to try in turn.

mod go;
mod javascript;
mod project;
mod python;
mod rust;

use jiff::Timestamp;

use self::project::Project;
pub use self::project::{Recipe, quoted};
use super::parts::Parts;
use super::paths::Language;
use super::{Dropped, Reason};

/// Where build tools write JUnit XML unasked.
const REPORTS: [&str; 4] = ["**/TEST-*.xml", "**/junit*.xml", "**/test-results/**/*.xml", "**/report.xml"];

/// The user's `setup` and `test` take the place of what is found.
pub fn recipes(
    parts: &Parts,
    installed_at: Timestamp,
    setup: Option<&str>,
    test: Option<&str>,
) -> Result<Vec<Recipe>, Dropped> {
    let project = Project::of(parts, installed_at);
    let apart = project
        .and_then(|own| own.others().find(|other| root(other) != root(&own)).map(|other| [own, other]));
    if let Some([own, other]) = apart.filter(|_| test.is_none()) {
        return Err(Reason::SeveralProjects.with(format!("{} and {}", own.anchor, other.anchor)));
    }
    let found = project.map(|project| match project.language {
        Language::Python => python::recipes(&project),
        Language::JavaScript => javascript::recipes(&project),
        Language::Rust => rust::recipes(&project),
        Language::Go => go::recipes(&project),
        Language::Other => Vec::new(),
    });
    let mut recipes = found.unwrap_or_default();
    if recipes.is_empty() && test.is_some() {
        recipes.push(Recipe::default());
    }
    for recipe in &mut recipes {
        if let Some(setup) = setup {
            recipe.setup = Some(setup.into());
            recipe.inputs.clear();
        }
        if let Some(test) = test {
            *recipe =
                Recipe { test: test.into(), near_test: None, own_test: None, runner: None, ..recipe.clone() };
        }
    }
    let with_reports = recipes.first().map(|it| Recipe { junit: REPORTS.into(), ..it.clone() });
    recipes.extend(with_reports.filter(|_| test.is_some()));
    let mut distinct = Vec::new();
    recipes.into_iter().for_each(|it| distinct.extend((!distinct.contains(&it)).then_some(it)));
    Ok(distinct)
}

/// Tests can be run together if they agree in this: the runner, and the folder in which all is installed.
fn root<'a>(project: &Project<'a>) -> (&'static str, &'a str) {
    match project.language {
        Language::Python => ("python", python::root(project)),
        Language::JavaScript => (javascript::suite(project).1.0, javascript::root(project)),
        Language::Rust => ("cargo", rust::root(project).unwrap_or_default()),
        Language::Go | Language::Other => ("go", ""),
    }
}
