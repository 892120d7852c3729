//! A Kubernetes Indexed Job, whose pods share the project's folder through a volume.

use std::path::{Path, PathBuf};
use std::process::Command;

use aiq_tasks::toml_file::Table;
use miette::Result;
use serde_json::{Value, json};

use super::{Engine, call};

const KEPT_SECONDS: u32 = 7 * 24 * 3600;

/// The `[kubernetes]` table.
#[derive(Clone, Debug)]
pub struct Kubernetes {
    image: String,
    /// The PersistentVolumeClaim that holds the project.
    claim: String,
    /// Where that volume is mounted, here as in the pods.
    mount: PathBuf,
    namespace: Option<String>,
    /// The Secret whose entries become the pods' variables.
    secret: Option<String>,
    /// Fields for the pod's spec and for its container.
    pod: Value,
    container: Value,
}

impl Kubernetes {
    pub(crate) fn read(table: &Table, folder: &Path) -> Option<Self> {
        table.allow(&["image", "claim", "mount", "namespace", "secret", "pod", "container"]);
        let fields = |key| table.table(key).and_then(|_| table.get(key)).unwrap_or(json!({}));
        let mount = aiq_agents::resolve(folder, table.get::<String>("mount").unwrap_or(".".into()));
        let (image, claim) = (table.require("image"), table.require("claim"));
        Some(Self {
            mount: table.accept("mount", std::path::absolute(mount))?.components().collect(),
            namespace: table.get("namespace"),
            secret: table.get("secret"),
            pod: fields("pod"),
            container: fields("container"),
            image: image?,
            claim: claim?,
        })
    }

    fn job(&self, script: &str, count: usize) -> Value {
        let index = json!({"fieldRef": {"fieldPath": "metadata.annotations['batch.kubernetes.io/job-completion-index']"}});
        let container = json!({
            "name": "aiq",
            "image": self.image,
            // Kubernetes reads `$$` as one `$`.
            "command": ["/bin/sh", "-c", script.replace('$', "$$")],
            "env": [{"name": "AIQ_INDEX", "valueFrom": index}],
            "envFrom": Vec::from_iter(self.secret.iter().map(|name| json!({"secretRef": {"name": name}}))),
            "volumeMounts": [{"name": "project", "mountPath": self.mount.to_string_lossy()}],
        });
        let pod = json!({
            "restartPolicy": "Never",
            "automountServiceAccountToken": false,
            "containers": [over(&self.container, container)],
            "volumes": [{"name": "project", "persistentVolumeClaim": {"claimName": self.claim}}],
        });
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"generateName": "aiq-", "labels": {"app.kubernetes.io/name": "aiq"}},
            "spec": {
                "completionMode": "Indexed",
                "completions": count,
                "parallelism": count,
                // A `backoffLimit` of 0 would end every other shard at the first failure.
                "backoffLimitPerIndex": 0,
                "podReplacementPolicy": "Failed",
                "ttlSecondsAfterFinished": KEPT_SECONDS,
                "template": {"spec": over(&self.pod, pod)},
            },
        })
    }

    fn kubectl(&self, arguments: &[&str], input: &str) -> Result<String> {
        let namespace = self.namespace.iter().map(|namespace| format!("--namespace={namespace}"));
        call(Command::new("kubectl").args(namespace).args(arguments), input)
    }
}

/// The user's fields under AIQ's own. Their lists, such as `env` or `volumes`, are added to AIQ's.
fn over(users: &Value, mut own: Value) -> Value {
    for (key, value) in users.as_object().into_iter().flatten() {
        match (&mut own[key], value) {
            (vacant @ Value::Null, _) => *vacant = value.clone(),
            (Value::Array(list), Value::Array(more)) if key != "command" => list.extend_from_slice(more),
            _ => {}
        }
    }
    own
}

impl Engine for Kubernetes {
    fn name(&self) -> &'static str {
        "kubernetes"
    }

    fn submit(&self, script: &str, count: usize) -> Result<String> {
        let arguments = ["create", "--validate=strict", "--filename=-", "--output=jsonpath={.metadata.name}"];
        self.kubectl(&arguments, &self.job(script, count).to_string())
    }

    fn is_active(&self, job: &str) -> Result<bool> {
        let state = r#"--output=jsonpath={.kind} {.status.conditions[?(@.status=="True")].type}"#;
        let words = self.kubectl(&["get", "job", job, "--ignore-not-found", state], "")?;
        Ok(!words.is_empty() && !words.split(' ').any(|word| ["Complete", "Failed"].contains(&word)))
    }

    fn cancel_command(&self, job: &str) -> String {
        let namespace = self.namespace.as_ref().map(|namespace| format!(" --namespace={namespace}"));
        format!("kubectl delete job {job}{}", namespace.unwrap_or_default())
    }
}
