use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Configuration, Executable};
use miette::Result;
use serde_json::Value;

use crate::settings::{self, Bound};
use crate::{Launch, Spec, environment, executable};

/// What the providers' command-line agents have in common.
pub struct Setup {
    pub spec: Spec,
    /// The program that the user named, with links resolved.
    pub program: PathBuf,
    instructions: Option<Bound<String>>,
    settings: Option<Bound<Value>>,
}

impl Setup {
    /// `package` is the agent's name on npm.
    pub fn new(spec: &Spec, package: &str) -> Result<Self> {
        let name = spec.kind.to_string();
        let help = format!("install it with `npm install -g {package}`, or set `executable` in aiq.toml");
        let program = executable::find(spec, spec.executable.as_deref().unwrap_or(Path::new(&name)), &help)?;
        Ok(Self {
            spec: spec.clone(),
            program: program.canonicalize().at(&program)?,
            instructions: spec
                .instructions
                .as_ref()
                .map(|path| settings::text(&spec.path(path)))
                .transpose()?,
            settings: spec
                .settings
                .as_ref()
                .map(|path| settings::load(spec.kind, &spec.path(path)))
                .transpose()?,
        })
    }

    pub fn configuration(&self, usual_endpoint: &str, executables: &[Executable]) -> Configuration {
        Configuration {
            endpoint: Some(self.spec.base_url.as_deref().unwrap_or(usual_endpoint).to_owned()),
            executables: executables.to_vec(),
            instructions: self.instructions.as_ref().map(|file| file.digest),
            settings: self.settings.as_ref().map(|file| file.digest),
            ..self.spec.configuration()
        }
    }

    pub fn model(&self) -> &str {
        self.spec.model.as_deref().expect("a missing model is a mistake")
    }

    pub fn instructions(&self) -> Option<&str> {
        self.instructions.as_ref().map(|file| file.content.as_str())
    }

    /// The user's settings, over `defaults` and under `owned`.
    pub fn settings(&self, mut defaults: Value, owned: Value) -> Value {
        if let Some(file) = &self.settings {
            settings::merge(&mut defaults, file.content.clone());
        }
        settings::merge(&mut defaults, owned);
        defaults
    }

    /// A launch with no arguments yet. The key of `api_key_env`, if there is one, is in `key_variable`.
    pub fn launch(&self, key_variable: &str) -> Result<Launch> {
        let mut launch = environment::launch(&self.spec)?;
        if let Some(name) = &self.spec.api_key_env {
            let key = environment::value(name).ok_or_else(|| environment::unset(&self.spec, name))?;
            environment::keep_secret(&mut launch, &key);
            launch.set(key_variable, key.trim());
        }
        if let Some(file) = &self.settings {
            settings::screen(&mut launch, &file.content);
        }
        // Reset times are printed in the local zone and without its name.
        launch.set("TZ", "UTC");
        Ok(launch)
    }
}
