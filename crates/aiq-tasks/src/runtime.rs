//! The programs that a `run` plainly needs, so that a missing one is never scored as the agent's mistake.

/// Words that open a command and name no program.
const SHELL_WORDS: &str = "alias break case cd command continue echo eval exec exit export false for getopts \
    hash if local printf pwd read readonly return set shift test time times trap true type ulimit umask unset \
    until wait while";

/// The programs that open the script's first line or follow `&&` or `|` on it.
pub fn programs(script: &str) -> Vec<String> {
    let line = script.trim_start().lines().next().filter(|line| !line.contains("PATH="));
    let words = line.and_then(shlex::split).unwrap_or_default();
    let commands = words.split(|word| word == "&&" || word == "|");
    let openers =
        commands.filter_map(|words| words.iter().find(|word| !word.contains('=') && *word != "exec"));
    openers.filter(|word| is_program(word)).cloned().collect()
}

fn is_program(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c))
        && !SHELL_WORDS.split(' ').any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::programs;

    #[test]
    fn finds_programs_and_leaves_the_agents_own_files() {
        assert_eq!(programs(r#"node "$AIQ_HIDDEN/drive.mjs""#), ["node"]);
        assert_eq!(programs("cd src && TZ=UTC exec python3 -m x | sort"), ["python3", "sort"]);
        for script in
            ["./build.sh", "bin/tool", "\"$AIQ_HIDDEN/t\"", "test -f a", "PATH=bin tool", "f() { :; }"]
        {
            assert!(programs(script).is_empty(), "{script}");
        }
    }
}
