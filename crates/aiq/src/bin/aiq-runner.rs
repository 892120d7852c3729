fn main() -> std::process::ExitCode {
    aiq::runner()
}
