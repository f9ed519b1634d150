//! The `ocellus` program.

fn main() -> std::process::ExitCode {
    ocellus::cli::run(None, std::env::args_os()).into()
}
