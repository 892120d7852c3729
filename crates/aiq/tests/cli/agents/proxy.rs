use serde_json::json;

use super::bench::{KEY, SAYS_DONE, offline};
use super::wire::{Step, shell};

#[test]
fn proxies_and_certificates_reach_agents_and_loopback_is_not_proxied() {
    offline(|bench| {
        let script = r#"echo "$HTTPS_PROXY" >&2; [ -n "$HTTPS_PROXY" ] && cat "$SSL_CERT_FILE""#;
        let mine = format!(
            "[[config]]\nid = 'mine'\nagent = 'command'\ncommand = {}\n",
            json!(["sh", "-c", script])
        );
        bench.project.write("aiq.toml", bench.project.read("aiq.toml") + &mine).write("ca.pem", "Done.");
        bench.task("t", SAYS_DONE, [shell("env"), Step::Say("Done.")]);
        let proxy = bench.server.address.replace("//", &format!("//me:{KEY}@"));
        let proxies = ["HTTPS_PROXY", "http_proxy"].map(|name| (name, &proxy));

        let outcome = bench.finish(bench.command(&[]).envs(proxies).env("SSL_CERT_FILE", "ca.pem"), 0);
        assert_eq!(outcome.cell("mine", "t")["score"], 1.0);

        for agent in ["codex", "claude", "gemini"] {
            bench.config(agent, agent, json!({"preflight": false}));
        }
        let outcome = bench.finish(bench.command(&["--only", "{codex,claude,gemini}"]).envs(proxies), 0);
        assert!(outcome.report["cells"].as_array().unwrap().iter().all(|cell| cell["score"] == 1.0));
        assert_eq!(bench.server.state().requests.len(), 6);
    });
}
