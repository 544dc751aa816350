//! Opening and reading on the worker, as far as the kernel can do it from memory. It takes Linux 5.12.
//!
//! `None` always means "ask the pool", whether the disk is needed or the kernel lacks or forbids a call.

pub use self::system::*;

/// A device's number, and a file's on it.
pub type Inode = (u64, u64);

#[cfg(target_os = "linux")]
mod system {
    use std::{
        cell::{Cell, RefCell},
        fs::{File, Metadata},
        io::{self, IoSliceMut},
        os::{
            fd::{AsFd, OwnedFd},
            unix::fs::MetadataExt,
        },
        path::Path,
        rc::Rc,
    };

    use rustix::{
        fs::{AtFlags, CWD, Mode, OFlags, ResolveFlags, StatxFlags, fstatfs, openat2, statx},
        io::{Errno, ReadWriteFlags, preadv2},
    };
    use tokio::task::spawn_local;

    use crate::directory::confined::TO_READ;

    /// The magic numbers of ext4, XFS, Btrfs, F2FS and tmpfs. Others, such as NFS and FUSE, may wait for a server in
    /// `open`, `fstat` and `close`, even for a name that is cached. tmpfs refuses a [`read`] that may not wait, so only
    /// its files' opening stays on the worker.
    const LOCAL: [u32; 5] = [0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x0102_1994];
    /// Finds a directory without asking its file system to open it.
    const TO_FIND: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

    /// The major and minor number of a device whose file system [is local](is_local).
    pub type LocalDevice = (u32, u32);

    /// Whether the file's system is one of those that the worker may call. It blocks.
    pub fn is_local(file: impl AsFd) -> bool {
        fstatfs(file).is_ok_and(|system| LOCAL.contains(&(system.f_type as u32)))
    }

    /// The device that `root` is on, if it is local. It blocks.
    pub fn local_device(root: &Path) -> Option<LocalDevice> {
        device_of(rustix::fs::open(root, TO_FIND, Mode::empty()).ok().filter(|root| is_local(root))?)
    }

    fn device_of(file: impl AsFd) -> Option<(u32, u32)> {
        let facts =
            statx(file, c"", AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC, StatxFlags::empty()).ok()?;
        Some((facts.stx_dev_major, facts.stx_dev_minor))
    }

    /// A root as far as the worker may open files in it.
    #[derive(Default)]
    pub struct LocalRoot {
        /// Where it was when the pool last looked, if that is a local file system.
        device: Cell<Option<LocalDevice>>,
        found: Rc<RefCell<Option<OwnedFd>>>,
    }

    impl LocalRoot {
        pub fn expect_on(&self, device: Option<LocalDevice>) {
            self.device.set(device);
        }

        /// Opens what a visible `path` names, if `root` is still on its device and no link or mount is on the way
        /// from it.
        pub fn open(&self, root: &Path, path: &Path) -> Option<io::Result<File>> {
            let mut found = self.found.borrow_mut();
            if found.is_none() {
                *found = Some(self.find(root)?);
            }
            let confined = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS | ResolveFlags::NO_XDEV;
            match openat2(found.as_ref()?, path, TO_READ, Mode::empty(), confined | ResolveFlags::CACHED) {
                Ok(file) => Some(Ok(file.into())),
                Err(Errno::NOENT) => Some(Err(io::ErrorKind::NotFound.into())),
                Err(_) => None,
            }
        }

        /// The root may be a link that a deployment moves, so it is found anew for each request that comes later.
        /// Those that have already come share it, which under load saves three of a small file's ten system calls.
        fn find(&self, root: &Path) -> Option<OwnedFd> {
            let device = self.device.get()?;
            let root = openat2(CWD, root, TO_FIND, Mode::empty(), ResolveFlags::CACHED).ok()?;
            if device_of(&root)? != device {
                return None;
            }
            // A new task stands behind those that are ready, and before any that becomes so.
            let found = Rc::clone(&self.found);
            spawn_local(async move { drop(found.take()) });
            Some(root)
        }
    }

    /// Reads as much as the page cache has, which is at least a byte.
    pub fn read(file: &File, into: &mut [u8], offset: u64) -> Option<usize> {
        let count = preadv2(file, &mut [IoSliceMut::new(into)], offset, ReadWriteFlags::NOWAIT);
        count.ok().filter(|&count| count > 0)
    }

    /// Whether the file has lost its last name, so that closing it has the disk free its blocks.
    pub fn is_removed(metadata: &Metadata) -> bool {
        metadata.nlink() == 0
    }

    pub fn inode(metadata: &Metadata) -> super::Inode {
        (metadata.dev(), metadata.ino())
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::{
        fs::{File, Metadata},
        io,
        path::Path,
    };

    pub enum LocalDevice {}

    pub fn is_local(_: &File) -> bool {
        false
    }

    pub fn local_device(_: &Path) -> Option<LocalDevice> {
        None
    }

    #[derive(Default)]
    pub struct LocalRoot {}

    impl LocalRoot {
        pub fn expect_on(&self, _: Option<LocalDevice>) {}

        pub fn open(&self, _: &Path, _: &Path) -> Option<io::Result<File>> {
            None
        }
    }

    pub fn read(_: &File, _: &mut [u8], _: u64) -> Option<usize> {
        None
    }

    pub fn is_removed(_: &Metadata) -> bool {
        false
    }

    /// Only a loan needs it, and there are none here.
    pub fn inode(_: &Metadata) -> super::Inode {
        (0, 0)
    }
}
