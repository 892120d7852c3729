//! Container images, as plain folders. Only a Dockerfile needs a container engine.

mod dockerfile;
mod parts;
mod registry;
mod saved;

use std::collections::BTreeSet;
use std::env::consts::ARCH;
use std::path::PathBuf;

use aiq_evidence::Digest;
use aiq_files::FileResult;
use aiq_sandbox::{Snapshot, folder_tree};
use fs_err as fs;
use miette::Result;

use serde_json::{Value, json};

pub use self::parts::ImageUser;
use crate::inputs::Inputs;

use crate::{Cache, Cached, EnvironmentError, ImageSettings, Kind};

#[derive(Debug)]
pub enum ImageSource {
    Registry(Box<oci_client::Reference>),
    Archive {
        file: PathBuf,
        digest: Digest,
    },
    /// `context` is the folder that it lies in.
    Dockerfile {
        name: PathBuf,
        context: Snapshot,
    },
}

impl ImageSource {
    pub fn in_registry(reference: &str) -> Result<Self, String> {
        let mistake = |_| {
            format!("{reference:?} is neither an image's name, such as \"python:3.12-slim\", nor a .tar file")
        };
        reference.parse().map(|reference| Self::Registry(Box::new(reference))).map_err(mistake)
    }

    /// Whether a later pull could give another image.
    pub fn is_unpinned(&self) -> bool {
        matches!(self, Self::Registry(reference) if reference.digest().is_none())
    }

    /// The same on every machine.
    pub fn identity(&self) -> Value {
        match self {
            Self::Registry(reference) => reference.digest().map_or(reference.whole(), Into::into).into(),
            Self::Archive { digest, .. } => json!(digest),
            Self::Dockerfile { name, context } => json!([name, Digest::of_json(context.tree())]),
        }
    }

    pub fn find(&self, cache: &Cache, user: ImageUser) -> Result<Option<Cached>> {
        cache.find(self.recipe(user), |kind| matches!(kind, Kind::Image(_)))
    }

    /// `label` names it for people.
    pub fn build(&self, cache: &Cache, user: ImageUser, label: &str) -> Result<Cached> {
        cache.find_or_build(
            self.recipe(user),
            label,
            |kind| matches!(kind, Kind::Image(_)),
            |to| {
                let scratch = cache.staging()?;
                let parts = match self {
                    Self::Registry(reference) => registry::pull(reference, &scratch.0)?,
                    Self::Archive { file, digest } => {
                        let found = Digest::of_file(file).at(file)?;
                        if found != *digest {
                            return Err(EnvironmentError::OtherArchive {
                                file: file.clone(),
                                found,
                                pinned: *digest,
                            }
                            .into());
                        }
                        saved::open(file, &scratch.0)?
                    }
                    Self::Dockerfile { name, context } => {
                        saved::open(&dockerfile::build(name, context, &scratch.0)?, &scratch.0)?
                    }
                };
                parts.lay_out(to, user).map(Kind::Image)
            },
        )
    }

    fn recipe(&self, user: ImageUser) -> Digest {
        Digest::of_json(&json!({"image": self.identity(), "machine": ARCH, "user": user}))
    }
}

impl Cached {
    /// Some paths of this image, as a layer to lie over another.
    pub fn excerpt(&self, paths: &[PathBuf], cache: &Cache, label: &str) -> Result<Self> {
        let recipe = Digest::of_json(&json!({"image": self.record.digest, "paths": paths}));
        cache.find_or_build(
            recipe,
            label,
            |_| true,
            |to| {
                let system = to.join("system");
                fs::create_dir(&system).or_report()?;
                let relative =
                    BTreeSet::from_iter(paths.iter().filter_map(|path| path.strip_prefix("/").ok()));
                for path in relative
                    .iter()
                    .filter(|path| !path.ancestors().skip(1).any(|above| relative.contains(above)))
                {
                    let from = folder_tree::below(&self.files(), path)
                        .filter(|from| from.symlink_metadata().is_ok());
                    let Some((from, copy)) =
                        from.and_then(|from| Some((from, folder_tree::reach(&system, path)?)))
                    else {
                        continue;
                    };
                    folder_tree::copy(&from, &copy).at(&from)?;
                }
                Ok(Kind::Setup {
                    inputs: Inputs::used_by("", to, &Snapshot::default()),
                    contents: Default::default(),
                    needs: Vec::new(),
                })
            },
        )
    }

    /// `None` for what a set-up made.
    pub fn image_settings(&self) -> Option<&ImageSettings> {
        if let Kind::Image(settings) = &self.record.kind { Some(settings) } else { None }
    }
}
