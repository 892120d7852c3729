//! Which of the host's files a step can read. Bubblewrap and Seatbelt enforce the same rules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aiq_evidence::AtPath;
use miette::{Result, bail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    Read,
    Hide,
    /// The path is another name for a readable one.
    Alias(PathBuf),
    /// The readable file is replaced by this copy.
    StandIn(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Folders of which nothing may be read.
    concealed: Vec<PathBuf>,
    /// Folders of which only named parts may be read.
    private: Vec<PathBuf>,
    /// Real paths.
    readable: Vec<PathBuf>,
    aliases: Vec<(PathBuf, PathBuf)>,
}

impl Policy {
    /// A concealed folder's Git history holds its files too, so each `.git` above it is concealed as well.
    pub fn new(conceal: &[PathBuf], private: &[PathBuf]) -> Self {
        let real = |paths: &[PathBuf]| -> Vec<PathBuf> {
            let folders = paths.iter().filter_map(|path| path.canonicalize().ok());
            let mut folders: Vec<PathBuf> =
                folders.filter(|it| it.is_dir() && it.parent().is_some()).collect();
            folders.sort();
            folders.dedup();
            folders
        };
        let mut concealed = real(conceal);
        concealed.dedup_by(|below, above| below.starts_with(above));
        let histories: Vec<PathBuf> =
            concealed.iter().flat_map(|folder| folder.ancestors()).map(|above| above.join(".git")).collect();
        concealed.extend(real(&histories));
        Self { concealed, private: real(private), ..Self::default() }
    }

    /// Makes a path readable under its given name and its real one.
    pub fn allow(&mut self, path: &Path) -> Result<()> {
        let real = path.canonicalize().at(path)?;
        let shown = path.display();
        if let Some(folder) = self.concealed.iter().find(|folder| real.starts_with(folder)) {
            bail!(
                help = "move what the agent needs out of that folder",
                "{shown} cannot be made readable: it lies in {}, which agents must not see",
                folder.display()
            );
        }
        let is_reserved = ["/proc", "/dev", "/aiq", "/workspace"].iter().any(|own| real.starts_with(own));
        if is_reserved && real.components().count() <= 2
            || real.parent().is_none()
            || self.private.contains(&real)
        {
            bail!(
                help = "name only the folders or files that the agent needs",
                "{shown} cannot be made readable as a whole"
            );
        }
        let name = std::path::absolute(path).at(path)?;
        if name != real && !name.components().any(|part| part == std::path::Component::ParentDir) {
            self.aliases.push((name, real.clone()));
        }
        self.readable.push(real);
        Ok(())
    }

    /// The fewest rules that give this policy. A later rule overrides an earlier one for the paths below it.
    pub fn rules(&self) -> Vec<(PathBuf, Rule)> {
        let mut wanted = BTreeMap::new();
        wanted.extend(self.aliases.iter().map(|(name, real)| (name, Rule::Alias(real.clone()))));
        wanted.extend(self.readable.iter().map(|path| (path, Rule::Read)));
        wanted.extend(self.concealed.iter().chain(&self.private).map(|path| (path, Rule::Hide)));
        let mut rules: Vec<(PathBuf, Rule)> = Vec::new();
        for (path, rule) in wanted {
            let above = rules.iter().rev().find(|(above, _)| path.starts_with(above));
            let is_visible = above.is_some_and(|(_, rule)| *rule != Rule::Hide);
            if is_visible == (rule == Rule::Hide) {
                rules.push((path.clone(), rule));
            }
        }
        rules
    }
}
