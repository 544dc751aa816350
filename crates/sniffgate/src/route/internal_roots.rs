//! The directories of the internal routes, for an application that knows a file only by its place on the disk.

use std::path::{Component, Path, PathBuf};

use http::HeaderValue;
use percent_encoding::percent_decode_str;

use super::{Route, overlap::names_of, path};

/// A directory comes before those that hold it, since the first that matches is taken.
pub struct InternalRoots(Vec<Root>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Root {
    directory: PathBuf,
    /// The route's `path`, decoded and without its last slash.
    prefix: String,
    route: usize,
}

impl InternalRoots {
    /// Each directory counts under all its names: Symfony resolves symbolic links, and Rack and Flask do not.
    pub fn new(routes: &[Route]) -> Self {
        let mut roots = Vec::new();
        for (index, route) in routes.iter().enumerate().filter(|(_, route)| route.is_internal) {
            if let Some(root) = &route.root
                && !path::segments(&route.path).any(path::is_wildcard)
                && let Ok(prefix) = percent_decode_str(route.path.trim_end_matches('/')).decode_utf8()
            {
                let named = |directory| Root { directory, prefix: prefix.to_string(), route: index };
                roots.extend(names_of(root).into_iter().map(named));
            }
        }
        roots.sort_by(|one, other| other.cmp(one));
        Self(roots)
    }

    /// The value of `X-Accel-Mapping`, from which Rack and Symfony learn each directory's `path`.
    pub fn mapping(&self) -> Option<HeaderValue> {
        let pair = |root: &Root| {
            let (directory, prefix) = (root.directory.to_str()?.trim_end_matches('/'), &*root.prefix);
            let can_be_told = ![directory, prefix].iter().any(|side| side.contains([',', '=']));
            can_be_told.then(|| format!("{directory}/={prefix}/"))
        };
        let pairs: Vec<_> = self.0.iter().filter_map(pair).collect();
        HeaderValue::try_from(pairs.join(",")).ok().filter(|value| !value.is_empty())
    }

    /// The index of each route that holds `file`, with the file's decoded path there.
    pub fn paths_of(&self, file: &str) -> impl Iterator<Item = (usize, String)> {
        self.0.iter().filter_map(move |root| {
            let inside = below(&root.directory, Path::new(file))?.to_str()?;
            Some((root.route, format!("{}/{inside}", root.prefix)))
        })
    }
}

/// What is left of `file` once it has reached `directory`. Flask leaves the `..` of `/app/../private/a` in.
fn below<'a>(directory: &Path, file: &'a Path) -> Option<&'a Path> {
    let (mut reached, mut rest) = (PathBuf::new(), file.components());
    while reached != directory {
        match rest.next()? {
            Component::ParentDir => drop(reached.pop()),
            step => reached.push(step),
        }
    }
    Some(rest.as_path())
}
