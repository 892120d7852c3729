//! Which paths of a workspace are a set-up's.

use std::path::{Path, PathBuf};

use aiq_evidence::{Entry, Tree, WorkPath};
use fs_err as fs;
use serde::{Deserialize, Serialize};

use crate::folder_tree;

/// The names of folders that a package manager or a build tool fills, beside those that begin with a dot.
const TOOLS_FOLDERS: [&str; 7] = [
    "__pycache__",
    "__pypackages__",
    "bower_components",
    "node_modules",
    "site-packages",
    "target",
    "vendor",
];
/// What such a folder holds, whatever its name.
const TOOLS_MARKS: [&str; 7] =
    [".dist-info", "CACHEDIR.TAG", "CMakeCache.txt", "PKG-INFO", "build.ninja", "conda-meta", "pyvenv.cfg"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerContents {
    /// Its files in the workspace, and the folders of its tools, which are its own with all that they hold. In order.
    pub roots: Vec<WorkPath>,
    /// Its other folders, such as those of generated source, to which an answer can add. In order.
    pub folders: Vec<WorkPath>,
    /// Where rooms keep their real paths, the room in which it was made.
    pub made_in: Option<PathBuf>,
}

impl LayerContents {
    /// What lies in a workspace that its task does not have.
    pub(crate) fn new_in(workspace: &Path, base: &Tree) -> Self {
        let list = |folder: &Path| {
            let listed = folder_tree::below(workspace, &folder.join("any"))
                .and_then(|_| fs::read_dir(workspace.join(folder)).ok());
            let names = listed.into_iter().flatten().flatten().map(|entry| entry.file_name());
            Vec::from_iter(names.filter_map(|name| WorkPath::new(folder.join(name)).ok()))
        };
        let supplied =
            base.iter().filter(|(_, entry)| **entry == Entry::Folder).map(|(path, _)| path.as_path());
        let mut found = Vec::from_iter(supplied.chain([Path::new("")]).flat_map(list));
        found.retain(|path| !base.contains_key(path) && name(path) != "__pycache__");
        let mut contents = Self::default();
        while let Some(path) = found.pop() {
            let is_open = folder_tree::is_folder(&workspace.join(path.as_path()))
                && !name(&path).starts_with('.')
                && !TOOLS_FOLDERS.contains(&name(&path));
            let is_mark = |child: &WorkPath| TOOLS_MARKS.iter().any(|mark| name(child).ends_with(mark));
            match is_open.then(|| list(path.as_path())).filter(|children| !children.iter().any(is_mark)) {
                Some(children) => {
                    found.extend(children);
                    contents.folders.push(path);
                }
                None => contents.roots.push(path),
            }
        }
        contents.roots.sort();
        contents.folders.sort();
        contents
    }

    /// Each folder comes before what it holds.
    pub fn paths(&self) -> impl Iterator<Item = &WorkPath> {
        self.folders.iter().chain(&self.roots)
    }

    /// Whether the path is a root or lies in one, and so is no part of an answer.
    pub fn owns(&self, path: &WorkPath) -> bool {
        std::iter::successors(Some(path.clone()), WorkPath::parent)
            .any(|it| self.roots.binary_search(&it).is_ok())
    }

    /// Copies it from one workspace to another, except where a file or a link is in the way.
    pub(crate) fn copy(&self, from: &Path, to: &Path) -> std::io::Result<()> {
        self.folders.iter().for_each(|folder| _ = folder_tree::reach(to, &folder.as_path().join("any")));
        for root in self.roots.iter().map(WorkPath::as_path) {
            folder_tree::reach(to, root)
                .map(|copy| folder_tree::copy(&from.join(root), &copy))
                .transpose()?;
        }
        Ok(())
    }
}

fn name(path: &WorkPath) -> &str {
    path.as_path().file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
