//! A reveal that holds a seed and no task.

use super::stored;

const COMMITMENT: &str = "5d64bdbf5e2534cb2c6cf1228ad73047ee52ce993a02da3bb164f9bc7341ee49";

#[test]
fn a_revealed_seed_mints_the_sealed_bytes() {
    let project = stored("seed");
    assert!(!project.path("release/tasks").exists());
    let restore =
        || project.aiq(&["corpus", "restore", "release", "--out", "tasks", "--commitment", COMMITMENT]);
    let recipe = project.read("release/mint.toml");
    project.write("release/mint.toml", recipe.replace("seed = \"", "seed = \"x"));
    restore().exits(2).says("does not give the sealed corpus");
    project.write("release/mint.toml", recipe);
    restore().exits(0);
    assert!(project.path("tasks/order-book/prompt.md").exists());
}
