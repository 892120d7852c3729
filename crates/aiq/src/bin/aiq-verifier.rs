fn main() -> std::process::ExitCode {
    aiq::verifier()
}
