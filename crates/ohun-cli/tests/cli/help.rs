//! `--help` and completions.

use crate::Desk;

#[test]
fn every_command_has_an_example() {
    let (desk, mut commands, mut seen) = (Desk::new(), vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let help = desk.output(&format!("{command} --help"), "");
        let example = help.split_once("\nExample").map_or("", |(_, example)| example);
        assert!(example.contains(&format!("ohun{command} ")), "{command}");
        let listed = help
            .lines()
            .skip_while(|&line| line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter(|line| !line.starts_with("   "))
            .flat_map(|line| line.split_whitespace().next());
        commands
            .extend(names.filter(|&name| name != "help").map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 20);
}

#[test]
fn help_texts_and_small_commands_match_their_snapshots() {
    trycmd::TestCases::new()
        .register_bin("ohun", std::path::Path::new(env!("CARGO_BIN_EXE_ohun")))
        .env("NO_COLOR", "1")
        .env("COLUMNS", "100")
        .case("tests/snapshots/*.trycmd");
}

#[test]
fn shells_get_completions() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Desk::new().output(&format!("completions {shell}"), "").contains("min-confidence"));
    }
}
