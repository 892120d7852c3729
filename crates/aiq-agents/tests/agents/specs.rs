use std::fs;

use aiq_agents::Spec;
use aiq_evidence::{AgentKind, ConfigId};

fn spec(kind: AgentKind) -> Spec {
    Spec { model: Some("some-model".into()), ..Spec::new(ConfigId::new("test"), kind, ".") }
}

fn keys(spec: &Spec) -> Vec<&'static str> {
    spec.mistakes().into_iter().map(|(key, _)| key).collect()
}

fn settings_mistake(kind: AgentKind, content: &[u8]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    Spec { settings: Some(file.path().into()), ..spec(kind) }.mistakes().pop().map(|(_, message)| message)
}

#[test]
fn the_core_matrix_is_sound_and_priced() {
    let (matrix, prices) = (aiq_agents::core_matrix(), aiq_agents::prices());
    assert_eq!(matrix.len(), 17);
    for spec in &matrix {
        assert!(
            spec.mistakes().is_empty() && prices.contains_key(spec.model.as_ref().unwrap()),
            "{}",
            spec.id
        );
    }
    assert!(matrix.iter().any(|spec| spec.id.as_str() == "sol-high"));
}

#[test]
fn all_mistakes_are_found_at_once() {
    let codex = Spec {
        model: None,
        effort: Some("very high".into()),
        command: vec!["codex".into()],
        env: vec!["HOME".into()],
        read: vec!["absent".into()],
        instructions: Some("absent.md".into()),
        ..spec(AgentKind::Codex)
    };
    assert_eq!(keys(&codex), ["model", "command", "effort", "env", "read", "instructions"]);
    assert_eq!(
        keys(&Spec { api_key_env: Some("K".into()), ..spec(AgentKind::Command) }),
        ["command", "api_key_env"]
    );
    assert_eq!(keys(&Spec { effort: Some("high".into()), ..spec(AgentKind::Gemini) }), ["effort"]);
}

#[test]
fn a_credential_in_the_wrong_place_is_refused_and_not_repeated() {
    let addresses =
        ["http://me:sk-dummy@127.0.0.1/v1", "http://127.0.0.1/v1?key=sk-dummy", "localhost:80/sk-dummy"];
    let specs = addresses.map(|address| Spec { base_url: Some(address.into()), ..spec(AgentKind::Codex) });
    let pasted = Spec { api_key_env: Some("sk-dummy".into()), ..spec(AgentKind::Codex) };
    for spec in specs.into_iter().chain([pasted]) {
        let mistakes = spec.mistakes();
        assert!(mistakes.len() == 1 && !mistakes[0].1.contains("sk-dummy"), "{mistakes:?}");
    }
}

#[test]
fn settings_may_be_saved_on_windows() {
    assert_eq!(settings_mistake(AgentKind::Codex, b"\xEF\xBB\xBF[features]\r\ngoals = false\r\n"), None);
    assert_eq!(settings_mistake(AgentKind::Claude, b"\xFF\xFE{\0}\0\r\0\n\0"), None);
}

#[test]
fn settings_cannot_be_malformed_or_undo_the_plan() {
    for (kind, content, expected) in [
        (AgentKind::Codex, "a = 1\nb =\n", ":2: "),
        (AgentKind::Claude, "{\n\n,}", ":3: "),
        (AgentKind::Claude, "[]", "one JSON object"),
        (AgentKind::Codex, "model = 'x'\nsandbox_mode = 'x'", "remove `model`, `sandbox_mode`"),
        (AgentKind::Claude, r#"{"env": {"ANTHROPIC_BASE_URL": "x"}}"#, "remove `env.ANTHROPIC_BASE_URL`"),
        (AgentKind::Gemini, r#"{"model": {"name": "x"}}"#, "remove `model.name`"),
    ] {
        let mistake = settings_mistake(kind, content.as_bytes()).unwrap();
        assert!(mistake.contains(expected), "{mistake}");
    }
}
