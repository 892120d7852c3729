fn main() {
    // The example tasks are embedded, for `aiq init` and `aiq demo`.
    println!("cargo::rerun-if-changed=../../examples/tasks");
}
