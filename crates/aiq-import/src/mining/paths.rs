//! What a file is to its project, told by its path.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Source,
    /// With their data, helpers and settings.
    Test,
    /// It says what to install.
    Manifest,
    Changelog,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Python,
    JavaScript,
    Rust,
    Go,
    Other,
}

static TESTS: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "{test,tests,testdata,__tests__,__mocks__,__snapshots__,__fixtures__}/** testing/**/test_* \
        test_*.* *_test.* *_spec.* *.{test,spec,test-d}.* {tests,test,conftest}.py tests.rs *{Test,Tests}.{java,kt,cs,php,swift} \
        {test,test-*,*-test,*-spec,setupTests}.{js,cjs,mjs,jsx,ts,cts,mts,tsx} {pytest,tox}.ini {jest,vitest}.{config,setup}.* .mocharc*",
    )
});
static MANIFESTS: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "pyproject.toml setup.{py,cfg} *requirements*.{txt,in} requirements/*.{txt,in} constraints*.txt {uv,poetry}.lock \
        {uv,poetry}.toml package.json package-lock.json npm-shrinkwrap.json pnpm-{lock,workspace}.yaml yarn.lock .npmrc \
        .yarnrc* .yarn/** Cargo.{toml,lock} .cargo/config* rust-toolchain* go.{mod,sum,work,work.sum} pom.xml Gemfile*",
    )
});
static CHANGELOGS: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "{CHANGE,Change,HISTORY,History,NEWS,RELEASE}*.{md,rst,txt} {CHANGELOG,CHANGES,NEWS} \
        {changelog,changes,history,release-notes}.{md,rst} {.changeset,changelog.d,changelog,newsfragments,news}/*.{md,rst,txt}",
    )
});
static BESIDE_SOURCE: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "{doc,docs,example,examples,bench,benches,benchmarks,__bench__,__demos__,vendor,node_modules}/** .*/** .* *.{config,bench,stories}.*",
    )
});
const OTHER_CODE: &str = "c cc cpp cs css cxx dart ex exs h hpp hs java kt lua php pl pyi pyx rb scala sh sql svelte swift vue zig";

impl Role {
    pub fn of(path: &str) -> Self {
        match () {
            () if MANIFESTS.is_match(path) && !TESTS.is_match(path) => Self::Manifest,
            () if TESTS.is_match(path) || is_specification(path) => Self::Test,
            () if CHANGELOGS.is_match(path) => Self::Changelog,
            () if Language::of(path).is_some() && !BESIDE_SOURCE.is_match(path) => Self::Source,
            () => Self::Other,
        }
    }
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match name(path).rsplit_once('.')?.1 {
            "py" => Some(Self::Python),
            "js" | "cjs" | "mjs" | "jsx" | "ts" | "cts" | "mts" | "tsx" => Some(Self::JavaScript),
            "rs" => Some(Self::Rust),
            "go" => Some(Self::Go),
            ending => OTHER_CODE.split(' ').any(|it| it == ending).then_some(Self::Other),
        }
    }

    /// One test that does not compile takes the others with it.
    pub fn is_compiled(self) -> bool {
        matches!(self, Self::Rust | Self::Go)
    }
}

/// JavaScript and Ruby keep tests in `spec/`. Elsewhere, and inside `src/`, it is a name like any other.
fn is_specification(path: &str) -> bool {
    let mut folders = folder(path).split('/').take_while(|name| !["src", "lib"].contains(name));
    folders.any(|name| ["spec", "specs"].contains(&name))
        && !matches!(Language::of(path), Some(Language::Python | Language::Rust | Language::Go))
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    name(path).split('.').next().unwrap_or_default()
}

/// With a slash at its end, or nothing for the top.
pub fn folder(path: &str) -> &str {
    path.rfind('/').map_or("", |end| &path[..=end])
}

/// The folders above a path in that form, the nearest first.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..=end]).chain([""])
}

/// Each matches in any folder.
fn globs(patterns: &str) -> GlobSet {
    let glob =
        |it| GlobBuilder::new(&format!("**/{it}")).literal_separator(true).build().expect("it is valid");
    GlobSet::new(patterns.split_whitespace().map(glob)).expect("they are few")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_its_role() {
        for (role, paths) in [
            (
                Role::Source,
                "src/click/testing.py lib/history.js cart.go src/contest.rs svc/spec/rules.py typings/index.d.ts",
            ),
            (
                Role::Test,
                "tests/fixtures/package.json a/b_test.go src/a.spec.ts spec/helpers/a.js src/a/tests.rs conftest.py",
            ),
            (Role::Manifest, "uv.lock requirements/dev.txt packages/a/package.json setup.py"),
            (Role::Changelog, "CHANGES.rst docs/changelog.md .changeset/red-cat.md"),
            (Role::Other, "README.md docs/conf.py .github/a.js eslint.config.js benches/a.rs"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(Role::of(path), role, "{path}"));
        }
    }
}
