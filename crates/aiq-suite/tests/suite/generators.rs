//! What holds of every generator. The builder itself panics on a task of the wrong shape.

use std::collections::BTreeSet;

use aiq_suite::{Files, Level, Suite};
use sha2::{Digest, Sha256};

const MAX_WORKSPACE_FILES: usize = 300;
const MAX_WORKSPACE_BYTES: usize = 2 << 20;

fn under<'a>(files: &'a Files, folder: &str) -> Vec<&'a [u8]> {
    files.0.iter().filter(|(path, _)| path.starts_with(folder)).map(|(_, file)| &file.bytes[..]).collect()
}

#[test]
fn ids_are_unique_and_plain() {
    let mut seen = BTreeSet::new();
    let added = Suite::Core2.entries().filter(|entry| entry.generator.is_none());
    for id in Suite::Core1.entries().chain(added).map(|entry| entry.id) {
        assert!(seen.insert(id), "two tasks are called {id}");
        assert!(id.chars().all(|it| matches!(it, 'a'..='z' | '0'..='9' | '-')), "{id}");
    }
}

#[test]
fn each_domain_has_its_number_of_tasks() {
    for suite in Suite::ALL {
        let domains: Vec<_> = suite.entries().map(|entry| entry.domain).collect();
        let counts: Vec<_> = domains.chunk_by(PartialEq::eq).map(<[_]>::len).collect();
        assert_eq!(counts, [8, 8, 8, 7, 7, 7, 7, 7, 6, 7], "{suite}");
    }
}

#[test]
fn half_of_core_2_is_open_ended_with_three_or_more_in_each_domain() {
    let open = Suite::Core2.entries().filter(|entry| entry.generator.is_none());
    let domains: Vec<_> = open.map(|entry| entry.domain).collect();
    let counts: Vec<_> = domains.chunk_by(PartialEq::eq).map(<[_]>::len).collect();
    assert!(
        domains.len() == 36 && counts.len() == 10 && counts.iter().all(|&count| count >= 3),
        "{counts:?}"
    );
}

/// A released version must mint the same bytes for ever, or its revealed corpora cannot be restored.
#[test]
fn core_1_has_its_pinned_digest() {
    let mut all = Sha256::new();
    for (entry, level) in Suite::Core1.entries().flat_map(|entry| Level::ALL.map(|level| (entry, level))) {
        for (path, file) in &entry.mint("pinned", level).unwrap().0 {
            all.update(format!("{} {path} {} {}\n", entry.id, file.mode, file.bytes.len()));
            all.update(&file.bytes);
        }
    }
    let digest: String = all.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(digest, "f94437ac348ee17e50e41e13c3f1235136d07e59b87ad945d328693d0e9aa623");
}

#[test]
fn every_level_mints_and_each_seed_has_its_own_answer() {
    for entry in Suite::Core1.entries() {
        for level in Level::ALL {
            let [one, two] =
                ["one", "two"].map(|seed| entry.mint(&format!("{seed} {level}"), level).unwrap());
            let id = entry.id;
            assert!(under(&one, "acceptance/gold/") != under(&two, "acceptance/gold/"), "{id} at {level}");
        }
    }
}

#[test]
fn the_default_level_is_repeatable_and_small() {
    for entry in Suite::Core1.entries() {
        let id = entry.id;
        let files = entry.mint("again", Level::default()).unwrap();
        assert!(files == entry.mint("again", Level::default()).unwrap(), "{id} is not repeatable");
        let workspace = under(&files, "workspace/");
        assert!(workspace.len() <= MAX_WORKSPACE_FILES, "{id} has {} files", workspace.len());
        assert!(workspace.concat().len() <= MAX_WORKSPACE_BYTES, "{id} is too large");
    }
}
