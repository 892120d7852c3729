//! Moves a step's input and output through its pipes without ever blocking on it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::event::PollFlags;

fn non_blocking(pipe: impl Into<OwnedFd>) -> io::Result<File> {
    let pipe = File::from(pipe.into());
    rustix::io::ioctl_fionbio(&pipe, true)?;
    Ok(pipe)
}

/// Standard input, closed once it is all written.
pub struct Feed<'a> {
    pipe: Option<File>,
    rest: &'a [u8],
}

impl<'a> Feed<'a> {
    pub fn new(pipe: impl Into<OwnedFd>, rest: &'a [u8]) -> io::Result<Self> {
        Ok(Self { pipe: Some(non_blocking(pipe)?), rest })
    }

    pub fn interest(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        Some((self.pipe.as_ref()?.as_fd(), PollFlags::OUT))
    }

    pub fn advance(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.write(self.rest) {
            Ok(written) => self.rest = &self.rest[written..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // A program need not read its input.
            Err(_) => self.rest = &[],
        }
        if self.rest.is_empty() {
            self.pipe = None;
        }
    }
}

/// Standard output or standard error, streamed to a file.
pub struct Drain<'a> {
    pipe: Option<File>,
    path: &'a Path,
    file: Option<File>,
    pub bytes: u64,
}

impl<'a> Drain<'a> {
    pub fn new(pipe: impl Into<OwnedFd>, path: &'a OsStr) -> io::Result<Self> {
        Ok(Self { pipe: Some(non_blocking(pipe)?), path: Path::new(path), file: None, bytes: 0 })
    }

    pub fn interest(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        Some((self.pipe.as_ref()?.as_fd(), PollFlags::IN))
    }

    /// Moves one buffer's worth, and says whether there was any.
    pub fn advance(&mut self, buffer: &mut [u8]) -> io::Result<bool> {
        let Some(pipe) = &mut self.pipe else { return Ok(false) };
        let length = match pipe.read(buffer) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                return Ok(false);
            }
            read => read?,
        };
        if length == 0 {
            self.pipe = None;
            return Ok(false);
        }
        let named = |error: io::Error| io::Error::other(format!("{}: {error}", self.path.display()));
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(File::create(self.path).map_err(named)?),
        };
        file.write_all(&buffer[..length]).map_err(named)?;
        self.bytes += length as u64;
        Ok(true)
    }
}
