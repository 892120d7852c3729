//! Data flows one way between the crates.

use std::fs;

use crate::support::repository;

const MAY_USE: [(&str, &str); 12] = [
    ("evidence", ""),
    ("measure", "evidence"),
    ("sandbox", "evidence"),
    ("agents", "evidence"),
    ("suite", ""),
    ("tasks", "evidence sandbox"),
    ("client", "evidence"),
    ("runner", "evidence measure sandbox agents tasks client"),
    ("verifier", "evidence measure sandbox agents tasks client"),
    ("observer", "evidence measure agents tasks client runner"),
    ("store", "evidence"),
    ("server", "evidence measure store"),
];

#[test]
fn each_crate_uses_only_the_crates_that_it_may() {
    let mut checked = 0;
    for folder in fs::read_dir(repository("crates")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let Some(name) = name.strip_prefix("aiq-") else { continue };
        let (_, allowed) = MAY_USE.iter().find(|(known, _)| *known == name).expect("the crate needs a row");
        let manifest: toml::Table =
            fs::read_to_string(folder.path().join("Cargo.toml")).unwrap().parse().unwrap();
        for used in
            manifest["dependencies"].as_table().unwrap().keys().filter_map(|it| it.strip_prefix("aiq-"))
        {
            assert!(allowed.split(' ').any(|it| it == used), "aiq-{name} may not use aiq-{used}");
        }
        checked += 1;
    }
    assert_eq!(checked, MAY_USE.len());
}
