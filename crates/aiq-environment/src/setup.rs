//! Runs a task's set-up once, with the network, and keeps what it makes.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use aiq_evidence::{Digest, Entry, Exit, FileTime};
use aiq_files::{FileResult, new_folder, some_of};
use aiq_sandbox::{
    End, Environment, Layer, LayerContents, Network, Room, RoomFolder, Sandbox, Secrets, Snapshot, Step,
    folder_tree,
};
use fs_err as fs;
use miette::Result;
use serde_json::json;
use walkdir::WalkDir;

use crate::inputs::Inputs;
use crate::registries::{CARGO_SETTINGS, Registries};
use crate::{Cache, Cached, EnvironmentError, Kind, progress};

/// Puts the registry settings in place, and then runs its argument.
const START: &str = r#"cp -R "$0/." "$HOME" && exec /bin/sh -ec "$1""#;
/// Downloads that nothing reads offline, and logs.
const NOT_KEPT: [&str; 3] = [".cache/pip", ".npm/_logs", ".npm/_update-notifier-last-checked"];
/// An edit is dated at least a day after the task's own files, and all that was built lies between.
const BUILT_WITHIN_SECONDS: usize = 80_000;

pub struct Setup<'a> {
    pub script: &'a str,
    pub workspace: &'a Snapshot,
    /// What it runs in, with the digests of the image and the layer that this holds.
    pub environment: &'a Environment,
    pub beneath: &'a [Digest],
    /// Given to a set-up for the checks alone, of which nothing in the workspace is kept.
    pub hidden: Option<&'a Snapshot>,
}

impl Setup<'_> {
    pub fn find(&self, cache: &Cache, sandbox: &Sandbox) -> Result<Option<Cached>> {
        cache.find(self.recipe(sandbox), |kind| self.is_met_by(kind))
    }

    /// `label` names it for people.
    pub fn build(&self, cache: &Cache, sandbox: &Sandbox, label: &str) -> Result<Cached> {
        cache.find_or_build(
            self.recipe(sandbox),
            label,
            |kind| self.is_met_by(kind),
            |to| self.run(sandbox, to),
        )
    }

    fn recipe(&self, sandbox: &Sandbox) -> Digest {
        Digest::of_json(&json!({
            "script": self.script,
            "workdir": self.environment.workdir,
            "variables": self.environment.variables,
            "beneath": self.beneath,
            "hidden": self.hidden.map(Snapshot::tree),
            "machine": (OS, ARCH, sandbox.capabilities().can_mount),
        }))
    }

    fn is_met_by(&self, kind: &Kind) -> bool {
        let Kind::Setup { inputs, contents, needs } = kind else { return false };
        inputs.are_in(self.workspace)
            && needs.iter().all(|path| path.exists())
            && contents.roots.iter().all(|root| !self.workspace.tree().contains_key(root))
    }

    fn run(&self, sandbox: &Sandbox, to: &Path) -> Result<Kind> {
        let registries = Registries::of_user();
        let room = sandbox.room_in(self.environment)?;
        room.furnish(self.workspace)?;
        Inputs::watch(&room.host(RoomFolder::Workspace)).at(room.root())?;
        self.execute(&room, sandbox, &registries)?;
        let written = room.written().unwrap_or_default();
        let inputs = Inputs::used_by(self.script, &written, self.workspace);
        self.warn_of_edits(&written);
        let mut contents = room.keep(self.workspace, to)?;

        let [workspace, home] = [RoomFolder::Workspace, RoomFolder::Home]
            .map(|it| to.join(Layer::part_name(it, self.environment)));
        let mut dropped = Vec::from_iter(
            registries
                .files
                .iter()
                .map(|(name, _)| *name)
                .chain(NOT_KEPT)
                .map(|name| (&*home, Path::new(name))),
        );
        dropped.retain(|(_, name)| *name != Path::new(CARGO_SETTINGS));
        let made =
            if self.hidden.is_some() { std::mem::take(&mut contents) } else { LayerContents::default() };
        dropped.extend(made.paths().map(|path| (&*workspace, path.as_path())));
        dropped.extend(
            ["system/logs", "system/solution", "system/tests", "system/tmp"]
                .map(|name| (to, Path::new(name))),
        );
        for (top, name) in dropped {
            let from_layer = top.join(name);
            let from_layer = from_layer.strip_prefix(to).expect("it lies in the layer");
            folder_tree::below(to, from_layer).inspect(|path| folder_tree::remove(path));
        }
        remove_credentials(to, &registries.secrets)?;
        backdate(&if self.environment.is_image { workspace } else { to.into() }).at(to)?;
        let needs = if self.environment.root.is_some() { Vec::new() } else { links_to_host(to, &room) };
        Ok(Kind::Setup { inputs, contents, needs })
    }

    fn execute(&self, room: &Room, sandbox: &Sandbox, registries: &Registries) -> Result<()> {
        let settings = room.host(RoomFolder::State).join("home");
        fs::create_dir(&settings).or_report()?;
        new_folder::write(&settings, registries.files.iter().map(|(name, text)| (*name, text.as_str())))?;
        let hidden = self.hidden.map(|_| room.root().join("hidden"));
        if let Some((files, folder)) = self.hidden.zip(hidden.as_ref()) {
            fs::create_dir(folder).or_report().and_then(|()| files.restore(folder))?;
        }
        let mut step = Step {
            network: Network::On,
            env: registries.variables.clone(),
            read: registries.read.clone(),
            hidden,
            ..Step::new(["/bin/sh", "-c", START])
        };
        step.argv.extend([room.inside(RoomFolder::State).join("home").into(), self.script.into()]);
        step.read.retain(|path| sandbox.check_readable(std::slice::from_ref(path)).is_ok());
        step.env.extend(
            [
                ("CI", "true"),
                ("DEBIAN_FRONTEND", "noninteractive"),
                ("UV_COMPILE_BYTECODE", "1"),
                ("UV_LINK_MODE", "copy"),
            ]
            .map(|(name, value)| (name.into(), value.into())),
        );
        // The host's authorities must not be mounted over an image's own, which its packages may rewrite.
        for (number, path) in step
            .read
            .extract_if(.., |path| self.environment.root.is_some() && path.starts_with("/etc"))
            .enumerate()
        {
            let name = format!("authority-{number}");
            let is_copied = fs::copy(&path, room.host(RoomFolder::State).join(&name)).is_ok();
            step.env.retain(|(_, value)| is_copied || *value != path);
            let naming = step.env.iter_mut().filter(|(_, value)| *value == path);
            naming.for_each(|(_, value)| *value = room.inside(RoomFolder::State).join(&name).into());
        }

        let finished = room.run(&step)?;
        let ending = match finished.end {
            End::Exited(Exit::Code(0)) => return Ok(()),
            End::Exited(exit) => format!("ended with {exit}"),
            End::Crossed(boundary) => boundary.to_string(),
            End::NotStarted(cause) => format!("did not start: {cause}"),
            End::Killed(_) | End::OverBudget(_) => "was ended from outside".into(),
        };
        let mut printed = Vec::new();
        for stream in [&finished.stdout, &finished.stderr] {
            fs::File::open(stream).and_then(|file| registries.secrets.copy(file, &mut printed)).at(stream)?;
        }
        let script = self.script.trim().lines().next().unwrap_or_default().into();
        Err(EnvironmentError::SetupFailed { script, ending, log: progress::last_lines(&printed) }.into())
    }

    fn warn_of_edits(&self, written: &Path) {
        let is_edited = |(path, entry): &(&aiq_evidence::WorkPath, &Entry)| {
            let Entry::File { digest, .. } = entry else { return false };
            let file = written.join(path.as_path());
            let now = file.symlink_metadata().ok().filter(|it| it.is_file());
            now.is_none_or(|it| {
                it.mtime() != FileTime::OF_TASK.0 && Digest::of_file(&file).ok() != Some(*digest)
            })
        };
        let edited = self
            .workspace
            .tree()
            .iter()
            .filter(|(path, _)| !path.as_path().starts_with(".git"))
            .filter(is_edited);
        let edited = Vec::from_iter(edited.map(|(path, _)| path));
        if !edited.is_empty() && self.hidden.is_none() {
            tracing::warn!(
                "the set-up changed {}; agents and checks get the task's own version",
                some_of(&edited)
            );
        }
    }
}

/// A text keeps its place, and a cache can do without the file.
fn remove_credentials(layer: &Path, secrets: &Secrets) -> Result<()> {
    if secrets.is_empty() {
        return Ok(());
    }
    for found in WalkDir::new(layer).into_iter().flatten() {
        let path = found.path().strip_prefix(layer).expect("the walk stays in it");
        let names = [path, &found.path().read_link().unwrap_or_default()].map(|it| it.as_os_str().to_owned());
        if names.iter().any(|name| secrets.occur_in(name.as_encoded_bytes())) {
            return Err(EnvironmentError::CredentialLeft {
                path: secrets.redact(&path.to_string_lossy()).into(),
            }
            .into());
        }
    }
    for (path, found) in folder_tree::files(layer) {
        let file = found.path();
        let is_plain = fs::File::open(file).and_then(|content| secrets.occur_in_stream(content)).at(file)?;
        if !is_plain && !aiq_sandbox::packed_file_holds(file, secrets).at(file)? {
            continue;
        }
        let text = fs::read_to_string(file).ok().filter(|text| !text.contains('\0'));
        if text.is_none()
            && !path.iter().any(|name| [".cache", ".npm", "__pycache__"].iter().any(|it| name == *it))
        {
            return Err(EnvironmentError::CredentialLeft { path }.into());
        }
        let permissions = fs::metadata(file).or_report()?.permissions();
        fs::remove_file(file).or_report()?;
        if let Some(text) = text {
            fs::write(file, secrets.redact(&text))
                .and_then(|()| fs::set_permissions(file, permissions))
                .or_report()?;
        }
    }
    Ok(())
}

/// Dates what was built after the task's files and before any answer, in the same order. So `make` and `cargo` rebuild
/// exactly what an answer changed, whenever this was built. Python's bytecode names its source's time, which stays.
fn backdate(top: &Path) -> std::io::Result<()> {
    let is_dated = |found: &walkdir::DirEntry| {
        !found.path_is_symlink() && (found.file_type().is_dir() || found.file_type().is_file())
    };
    let is_source = |found: &walkdir::DirEntry| {
        found.path().extension().is_some_and(|it| it == "py")
            && found.path().with_file_name("__pycache__").exists()
    };
    let found = WalkDir::new(top).into_iter().flatten().filter(|it| is_dated(it) && !is_source(it));
    let mut dated = found
        .map(|it| Ok((it.metadata()?.modified()?, it.into_path())))
        .collect::<std::io::Result<Vec<_>>>()?;
    let start = SystemTime::UNIX_EPOCH + Duration::from_secs(FileTime::OF_TASK.0.unsigned_abs());
    dated.retain(|(time, _)| *time > start);
    let times = Vec::from_iter(BTreeSet::from_iter(dated.iter().map(|(time, _)| *time)));
    for (time, path) in dated {
        let rank = times.partition_point(|it| *it < time) * BUILT_WITHIN_SECONDS
            / times.len().max(BUILT_WITHIN_SECONDS);
        std::fs::File::open(path)?.set_modified(start + Duration::from_secs(1 + rank as u64))?;
    }
    Ok(())
}

fn links_to_host(layer: &Path, room: &Room) -> Vec<PathBuf> {
    let targets = WalkDir::new(layer).into_iter().flatten().filter_map(|it| it.path().read_link().ok());
    let is_own = |path: &Path| RoomFolder::ALL.iter().any(|folder| path.starts_with(room.inside(*folder)));
    Vec::from_iter(BTreeSet::from_iter(targets.filter(|it| it.is_absolute() && !is_own(it) && it.exists())))
}

impl Cached {
    /// `None` for an image.
    pub fn layer(&self) -> Option<Layer> {
        let Kind::Setup { contents, .. } = &self.record.kind else { return None };
        Some(Layer { folder: self.files(), contents: contents.clone() })
    }
}
