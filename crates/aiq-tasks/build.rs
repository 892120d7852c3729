fn main() {
    // The Contrast corpus is embedded.
    println!("cargo::rerun-if-changed=contrast");
}
