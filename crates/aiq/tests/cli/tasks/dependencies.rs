//! `[environment] setup`, against a registry on loopback.

use std::fs;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::runs::fixture::{column, files, path_with, script};
use crate::support::{Project, Ran};

const TOKEN: &str = "dummy-registry-token-1";
/// A virtual environment with one library and one program, and an editable install of the workspace.
const SETUP: &str = r#"
python3 -m venv --without-pip .venv
site=$(echo .venv/lib/*/site-packages)
url="$PIP_INDEX_URL/$(cat requirements.txt)?$(cat ~/.npmrc)"
python3 -c 'import sys, urllib.request as it; print(it.urlopen(sys.argv[1]).read().decode())' "$url" > $site/library.py
echo "$url" > $site/origin.txt
echo "$PWD/src" > $site/own.pth
printf '#!%s\nimport library, mine\nprint(mine.value + library.value)\n' "$PWD/.venv/bin/python" > .venv/bin/total
chmod +x .venv/bin/total
echo made > ~/in-home
"#;
const WORKS: &str = r#"[ "$(total)" = 40 ] && [ -e ~/in-home ] && [ ! -e ~/.npmrc ] && echo 'value = 2' > src/mine.py && [ "$(total)" = 42 ] && rm -r .venv"#;
const TAMPERS: &str = "echo 'value = 42' | tee .venv/lib/*/site-packages/library.py && [ $(total) = 42 ]";

struct Shop {
    project: Project,
    address: String,

    downloads: Arc<AtomicUsize>,
}

impl Shop {
    /// `drift` is added to the library's value with each download.
    fn new(drift: usize) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let shop = Self {
            project: Project::new(),
            address: format!("http://{}", server.server_addr()),
            downloads: Arc::default(),
        };
        let downloads = shop.downloads.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let earlier = downloads.fetch_add(1, Ordering::SeqCst);
                let library = format!("value = {}  # {earlier}", 40 + drift * earlier);
                let status = if request.url().contains(TOKEN) { 200 } else { 401 };
                request.respond(tiny_http::Response::from_string(library).with_status_code(status)).unwrap();
            }
        });
        shop.project.write("../home/.npmrc", format!("_authToken={TOKEN}"));
        shop
    }

    fn task(&self, id: &str, requirement: &str) -> &Self {
        let definition = format!(
            "environment.setup = '''{SETUP}'''\nbudget.cpu_seconds = 60\n[[check]]\nid = 'total'\nrun = 'total'\nequals = '42'\n\
             [[check]]\nid = 'scope'\nmay_change = ['src']\ngate = true\nweight = 0\n"
        );
        let own = format!("value = 0  # {id}");
        for (name, text) in [
            ("task.toml", &*definition),
            ("prompt.md", id),
            ("workspace/requirements.txt", requirement),
            ("workspace/src/mine.py", &own),
        ] {
            self.project.write(&format!("tasks/{id}/{name}"), text);
        }
        self
    }

    fn agents(&self, top: &str, agents: &[(&str, &str)]) {
        let table = |(id, script): &(&str, &str)| {
            format!("[[config]]\nid = '{id}'\nagent = 'command'\ncommand = {}\n", json!(["sh", "-c", script]))
        };
        self.project.write("aiq.toml", format!("{top}\n{}", String::from_iter(agents.iter().map(table))));
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(arguments);
        command.env("HOME", self.project.outside("home")).env("PIP_INDEX_URL", &self.address).arg("--json");
        command
    }

    #[track_caller]
    fn json(&self, arguments: &[&str], code: i32) -> Value {
        Ran::of(&mut self.command(arguments)).exits(code).json()
    }
}

#[test]
fn a_set_up_runs_once_for_its_inputs_and_is_no_part_of_an_answer() {
    let shop = Shop::new(0);
    let project = &shop.project;
    shop.task("a", "one")
        .task("b", "one")
        .task("c", "other")
        .agents("", &[("works", WORKS), ("tampers", TAMPERS)]);
    let ran = Ran::of(&mut shop.command(&["run"])).exits(0).says("Built the dependencies of a");
    let report = ran.json();
    assert_eq!(column(&report, "score"), json!([1.0, 0.0, 1.0, 0.0, 1.0, 0.0]), "{report:#}");
    assert_eq!(report["verification"]["verified"], true);
    shop.json(&["run"], 0);
    assert_eq!(shop.downloads.load(Ordering::SeqCst), 2);
    let stored = [files(&project.path(".aiq")), files(&project.outside("cache"))];
    let holds = |file: &std::path::PathBuf, text| {
        !file.is_symlink() && String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains(text)
    };
    assert!(
        !stored[0].iter().any(|file| holds(file, "site-packages/own"))
            && !stored.concat().iter().any(|file| holds(file, TOKEN))
    );

    assert_eq!(shop.json(&["environment", "prune"], 0)["environments"], json!([]));
    assert_eq!(shop.json(&["environment", "prune", "--all"], 0)["environments"].as_array().unwrap().len(), 2);
    assert_eq!(files(&project.outside("cache")), [] as [std::path::PathBuf; 0]);
}

#[test]
fn without_overlays_or_a_sandbox_each_room_gets_a_copy() {
    let shop = Shop::new(0);
    let real = Ran::of(Command::new("sh").args(["-c", "command -v bwrap"])).stdout;
    script(
        &shop.project.outside("bin/bwrap"),
        &format!("case $* in *--overlay*) exit 1 ;; esac\nexec {} \"$@\"", real.trim()),
    );
    shop.task("a", "one");
    for top in ["", "sandbox = 'none'"] {
        shop.agents(top, &[("works", WORKS), ("tampers", TAMPERS)]);
        let report = Ran::of(shop.command(&["run"]).env("PATH", path_with(&[shop.project.outside("bin")])))
            .exits(0)
            .json();
        assert_eq!(column(&report, "score"), json!([1.0, 0.0]), "{report:#}");
    }
}

#[test]
fn a_verifier_with_another_environment_says_so_until_it_imports_the_signed_one() {
    let shop = Shop::new(1);
    shop.task("a", "one").agents("", &[("works", WORKS)]);
    shop.json(&["run", "--no-verify"], 0);
    shop.json(&["environment", "export", "tasks", "--out", "built.tar.zst"], 0);
    let elsewhere =
        |arguments: &[&str]| Ran::of(shop.command(arguments).env("AIQ_CACHE", shop.project.outside("other")));
    elsewhere(&["verify", "latest"]).exits(2).says("aiq environment import");
    elsewhere(&["environment", "build", "tasks"]).exits(0);
    elsewhere(&["verify", "latest"]).exits(2).says("its environment here is not the signed one");
    elsewhere(&["environment", "import", "aiq.toml"]).exits(2).says("no whole export");
    elsewhere(&["environment", "import", "built.tar.zst"]).exits(0);
    assert_eq!(elsewhere(&["verify", "latest"]).exits(0).json()["verified"], true);
}

#[test]
fn a_failed_set_up_buys_nothing_and_shows_no_credential() {
    let shop = Shop::new(0);
    shop.task("a", "one").agents("", &[("works", "touch bought")]);
    shop.project.write(
        "tasks/a/task.toml",
        shop.project.read("tasks/a/task.toml").replace("echo made", "cat ~/.npmrc; false\necho"),
    );
    let ran = Ran::of(&mut shop.command(&["run"]))
        .exits(2)
        .says("environment of a cannot be built")
        .says("_authToken=[redacted]");
    assert!(!ran.stderr.contains(TOKEN) && shop.json(&["status"], 0)["runs"] == json!([]));
}

#[test]
fn a_warm_rust_build_compiles_what_the_answer_changed_and_nothing_else() {
    let project = Project::new();
    let manifest = |name: &str, more: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{more}");
    let check =
        "run = 'cargo run 2>&1'\nmatches = ['Compiling own', '42$']\nnot_matches = 'Compiling library'";
    for (name, text) in [
        ("task.toml", &*format!("environment.setup = 'cargo build'\n[[check]]\nid = 'built'\n{check}")),
        ("prompt.md", "Print 42."),
        ("workspace/Cargo.toml", &manifest("own", "[dependencies]\nlibrary.path = 'library'")),
        ("workspace/src/main.rs", "fn main() { print!(\"{}\", library::IT) }"),
        ("workspace/library/Cargo.toml", &manifest("library", "")),
        ("workspace/library/src/lib.rs", "pub const IT: u8 = 40;"),
        ("acceptance/gold/src/main.rs", "fn main() { print!(\"{}\", library::IT + 2) }"),
    ] {
        project.write(&format!("t/{name}"), text);
    }
    let graded = project.json(&["task", "grade", "t", "t/acceptance/gold"], 0);
    assert_eq!(graded["score"], 1.0, "{graded:#}");
}

#[test]
fn an_answer_can_add_to_generated_source_and_not_to_dependencies() {
    let shop = Shop::new(0);
    let definition = "environment.setup = 'mkdir -p gen/deep out node_modules/lib; echo 1 | tee gen/deep/own node_modules/lib/own'\n\
        [[check]]\nid = 'seen'\nrun = 'echo $(cat gen/deep/* out/* node_modules/*/*)'\nequals = '2 1 3 1'";
    shop.project.write("tasks/a/task.toml", definition);
    shop.project.write("tasks/a/prompt.md", "Add them.");
    let adds = "echo 2 > gen/deep/new; echo 3 > out/new; echo 9 | tee gen/deep/own node_modules/lib/new";
    for top in ["", "sandbox = 'none'"] {
        shop.agents(top, &[("adds", adds)]);
        let report = shop.json(&["run"], 0);
        assert_eq!(column(&report, "score"), json!([1.0]), "{report:#}");
    }
}

#[test]
fn a_set_up_that_only_looks_at_a_file_is_not_shared_by_tasks_that_differ_in_it() {
    let project = Project::new();
    let looks = ["stat -c %s data/in", "find data -type f -printf %s", "stat -c %s d*/i*", "sh tool.sh"];
    for (number, look) in looks.iter().enumerate() {
        for content in ["x", "xx"] {
            let check = format!("[[check]]\nid = 'size'\nrun = 'cat size'\nequals = '{}'", content.len());
            for (name, text) in [
                ("task.toml", &*format!("environment.setup = '{look} > size'\n{check}")),
                ("prompt.md", "Wait."),
                ("workspace/tool.sh", "stat -c %s data/in"),
                ("workspace/data/in", content),
            ] {
                project.write(&format!("{number}{content}/{name}"), text);
            }
            let task = format!("{number}{content}");
            assert_eq!(
                project.json(&["task", "grade", &task, &format!("{task}/workspace")], 0)["score"],
                1.0,
                "{look}"
            );
        }
    }
}

#[test]
fn an_export_keeps_each_link_as_it_is_and_a_credential_fails_the_build_in_any_form() {
    let shop = Shop::new(0);
    let with = |setup: &str| {
        shop.project.write(
            "t/task.toml",
            format!("environment.setup = '{setup}'\n[[check]]\nid = 'it'\nrun = 'true'"),
        );
        shop.project.write("t/prompt.md", "Wait.");
        Ran::of(&mut shop.command(&["environment", "build", "t"]))
    };
    for setup in ["gzip < ~/.npmrc > kept", "ln -s $(cat ~/.npmrc) kept", "touch $(cat ~/.npmrc)"] {
        assert!(!with(setup).exits(2).says("holds a credential").stderr.contains(TOKEN));
    }
    with("mkdir -p e/f; ln -s e/./f a; ln -s e//f/ b; ln -s $(seq -s /./ 60) c").exits(0);
    shop.json(&["environment", "export", "t", "--out", "built"], 0);
    Ran::of(
        shop.command(&["environment", "import", "built"]).env("AIQ_CACHE", shop.project.outside("other")),
    )
    .exits(0);
}
