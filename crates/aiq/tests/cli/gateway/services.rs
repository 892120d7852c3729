//! One PostgreSQL and one SeaweedFS on loopback, which end with the test process and leave no file.

use std::collections::BTreeMap;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};

use crate::runs::fixture::until;
use crate::support::{Ran, tool};

pub type Variables = BTreeMap<String, String>;

/// Roles belong to the cluster, so two first `db init`s would race to make them.
pub static ONE_INIT: Mutex<()> = Mutex::new(());

const S3_IDENTITY: &str = r#"{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "dummy-id", "secretKey": "dummy-secret"}]}]}"#;

static POSTGRES: LazyLock<u16> = LazyLock::new(|| {
    let [port] = free_ports();
    let script = format!(
        "\"$0/initdb\" -D /tmp/db -U admin -A trust -E UTF8 --no-sync && exec \"$0/postgres\" -D /tmp/db -p {port} \
         -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300 -c fsync=off"
    );
    start(script, postgres_folder());
    until("PostgreSQL started", || psql(&url("admin", port, "postgres"), "SELECT 1").code == Some(0));
    // The owner is no superuser, as on a hosted database.
    let roles = "CREATE ROLE owner LOGIN CREATEROLE; CREATE ROLE gateway LOGIN; CREATE ROLE anon LOGIN";
    psql(&url("admin", port, "postgres"), roles).exits(0);
    port
});

static S3: LazyLock<u16> = LazyLock::new(|| {
    let ports: [u16; 8] = free_ports();
    let names = ["s3", "master", "volume", "filer"]
        .into_iter()
        .flat_map(|it| [format!("{it}.port"), format!("{it}.port.grpc")]);
    let flags: String = names.zip(ports).map(|(name, port)| format!(" -{name}={port}")).collect();
    let script = format!(
        "echo '{S3_IDENTITY}' > /tmp/s3.json && exec \"$0/weed\" server -dir=/tmp -ip=127.0.0.1 -master.peers=none \
         -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=2000 -s3 -s3.config=/tmp/s3.json \
         -s3.port.iceberg=0{flags}"
    );
    start(script, tool("services/bin"));
    until("SeaweedFS started", || TcpStream::connect(("127.0.0.1", ports[0])).is_ok());
    ports[0]
});

/// `AIQ_TEST_POSTGRES` names the `bin` folder of another version.
fn postgres_folder() -> PathBuf {
    std::env::var_os("AIQ_TEST_POSTGRES").map_or_else(|| tool("services/bin"), Into::into)
}

fn free_ports<const N: usize>() -> [u16; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap().port())
}

/// PostgreSQL refuses root, so the script gets another user. Its thread lasts as long as the process.
fn start(script: String, programs: PathBuf) {
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/", "--tmpfs", "/tmp", "--tmpfs", "/dev/shm", "--ro-bind"]);
    command.args([programs.parent().unwrap(); 2]).args([
        "--chdir",
        "/tmp",
        "--unshare-user",
        "--uid",
        "65534",
    ]);
    command
        .args(["--unshare-pid", "--unshare-ipc", "--die-with-parent", "/bin/sh", "-c", &script])
        .arg(programs);
    command.env_clear().env("HOME", "/tmp").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || panic!("a service ended with {:?}: {command:?}", command.status()));
}

fn url(user: &str, port: u16, database: &str) -> String {
    format!("postgres://{user}@127.0.0.1:{port}/{database}")
}

pub fn psql_command(url: &str) -> Command {
    let mut command = Command::new(postgres_folder().join("psql"));
    command.env_clear().args(["-X", "-q", "-A", "-t", "-v", "ON_ERROR_STOP=1", url]);
    command
}

pub fn psql(url: &str, sql: &str) -> Ran {
    Ran::of(psql_command(url).args(["-c", sql]))
}

/// The owner's settings for an empty database and two bucket names that are not taken.
pub fn hosted() -> Variables {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let name = format!("test{}", MADE.fetch_add(1, Ordering::Relaxed));
    psql(&url("admin", *POSTGRES, "postgres"), &format!("CREATE DATABASE {name} OWNER owner")).exits(0);
    let variables = [
        ("AIQ_DATABASE_URL", url("owner", *POSTGRES, &name)),
        ("AIQ_S3_ENDPOINT", format!("http://127.0.0.1:{}", *S3)),
        ("AIQ_S3_REGION", "eu-west-1".into()),
        ("AIQ_S3_ACCESS_KEY_ID", "dummy-id".into()),
        ("AIQ_S3_SECRET_ACCESS_KEY", "dummy-secret".into()),
        ("AIQ_PACKAGES_BUCKET", format!("{name}-packages")),
        ("AIQ_ARTIFACTS_BUCKET", format!("{name}-artifacts")),
    ];
    variables.map(|(name, value)| (name.into(), value)).into()
}

pub fn login(owner: &Variables, user: &str) -> String {
    owner["AIQ_DATABASE_URL"].replace("//owner@", &format!("//{user}@"))
}

/// The same settings with the gateway's narrow login. Call it after `db init`, holding [`ONE_INIT`].
pub fn narrowed(owner: &Variables) -> Variables {
    let mut variables = owner.clone();
    if let Some(address) = variables.get_mut("AIQ_DATABASE_URL") {
        psql(&login(owner, "admin"), "GRANT aiq_gateway TO gateway; GRANT aiq_public TO anon").exits(0);
        *address = login(owner, "gateway");
    }
    variables
}
