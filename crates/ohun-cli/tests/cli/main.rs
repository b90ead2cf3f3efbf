//! Runs the program as its users do.

mod chat;
mod check;
mod documents;
mod fetch;
mod help;
mod hub;
mod leaderboard;
mod mock;
mod models;
mod papers;
mod recipes;
mod restore;
mod safety;
mod tag;
mod text;
mod train;
mod transformers;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

/// Model-written sentences that no speaker has checked.
const MARKED: &str = "ọkọ̀ náà ti dé\nọkọ mi ti dé\nmo lọ sí oko\nàwọn ọmọ lọ sí ọjà\n";

/// An empty folder to run the program in, and the variables that it is given.
struct Desk(tempfile::TempDir, Vec<(&'static str, String)>);

impl Desk {
    fn new() -> Self {
        // No test may reach the real hub, or the cache of whoever runs it.
        let hub = [("HF_HOME", "hub-cache"), ("HF_HUB_OFFLINE", "1")];
        Self(tempfile::tempdir().unwrap(), hub.map(|(name, value)| (name, value.to_owned())).into())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn with_variable(mut self, name: &'static str, value: &str) -> Self {
        self.1.push((name, value.to_owned()));
        self
    }

    /// Copies a folder of the transformer crate's tests to `name`.
    fn with_fixture(self, folder: &str, name: &str) -> Self {
        let folder = PathBuf::from("../ohun-transformer/tests").join(folder);
        let files =
            walkdir::WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path());
        files.filter(|path| path.is_file()).fold(self, |desk, path| {
            let inside = path.strip_prefix(&folder).unwrap().display();
            desk.with(&format!("{name}/{inside}"), fs::read(&path).unwrap())
        })
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn files(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ohun"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("OHUN_DATA");
        for name in ["HF_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH", "OHUN_API_KEY"] {
            command.env_remove(name);
        }
        command.envs(self.1.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    fn run(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.start(arguments);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The output of a command that succeeds.
    fn output(&self, arguments: &str, input: &str) -> String {
        let output = self.run(arguments, input);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that a command fails with one line that holds `message`.
    fn refuses(&self, arguments: &str, message: &str) {
        let output = self.run(arguments, "");
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), said.lines().count()),
            (Some(2), 1),
            "{arguments}: {said}"
        );
        assert!(said.contains(message), "{arguments}: {said}");
    }
}
