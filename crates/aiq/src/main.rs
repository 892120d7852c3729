fn main() -> std::process::ExitCode {
    aiq::aiq()
}
