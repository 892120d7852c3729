fn main() {
    // This folder is embedded.
    println!("cargo::rerun-if-changed=open");
}
