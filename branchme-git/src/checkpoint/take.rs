//! Takes a checkpoint.

use std::io::{self, ErrorKind, Read, Seek};
use std::time::{Duration, SystemTime};

use camino::Utf8Path;

use super::activity::Activity;
use super::latest::{Latest, Sighting};
use super::log::{self, Record};
use super::selection::Selection;
use super::{Cause, CheckpointId, Destroyed, Event, LeftOut, Limits, Omission, Timeline, losses};
use crate::journal::{FileState, Writer, copy_and_hash};
use crate::note::Note;
use crate::platform::Stamp;
use crate::repo::Look;
use crate::{IoContext, Repo, RepoPath, Result, platform, text};

/// How long a checkpoint waits for another of the same worktree. No change ever holds that lock.
const WAIT: Duration = Duration::from_secs(20);
/// Reading this many bytes again costs less than noting that they need not be read.
const CHEAP_TO_READ: u64 = 64 << 10;

/// The checkpoint that holds a worktree as it is now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Taken {
    /// Its id.
    pub id: CheckpointId,
    /// Whether it was stored just now. Otherwise nothing has changed since it was.
    pub is_new: bool,
    /// How many uncommitted files it holds.
    pub files: usize,
    /// What it doesn't hold.
    pub left_out: LeftOut,
    /// After a command, what that has destroyed of the work that was there at the user's prompt.
    pub destroyed: Option<Destroyed>,
}

impl Timeline {
    /// Saves the worktree that `repo` was opened in, unless the newest checkpoint holds it as it is.
    /// If the limits don't let all files in, those at or below a path of `first` come first.
    pub fn take(repo: &Repo, event: &Event, first: &[RepoPath]) -> Result<Taken> {
        let (timeline, limits) = (Self::of(repo), Limits::of(repo.config()));
        let (event, now) =
            (event.redacted(repo.root()?, repo.environment()), repo.environment().now());
        timeline.all.prepare().doing("make", &timeline.all.folder)?;

        let mut note = Note::lock(&timeline.activity_file(), WAIT)?;
        let mut activity: Activity = note.read();
        let mut expiry_is_due = false;
        let taken = timeline.save(repo, &event, first, &mut activity, |bytes| {
            expiry_is_due = timeline.all.count(bytes, &limits, now);
        });
        activity.failure = taken.as_ref().err().map(|error| text::line(error.message(), 300));
        activity.last = Some((event, now));
        // The checkpoint is whole without it.
        let _ = note.write(&activity);
        drop(note);

        // After a failure it frees the copies that were made in vain.
        if expiry_is_due || taken.is_err() {
            timeline.all.expire_sparing(Some(&timeline), &limits, now);
        }
        taken
    }

    /// `announce` is told how many bytes are about to be stored, so that a kill leaves none uncounted.
    fn save(
        &self,
        repo: &Repo,
        event: &Event,
        first: &[RepoPath],
        activity: &mut Activity,
        announce: impl FnOnce(u64),
    ) -> Result<Taken> {
        let (started, limits) = (SystemTime::now(), Limits::of(repo.config()));
        let previous = self.latest()?;
        // A landmark looks at everything, and so makes up for whatever a monitor has missed.
        let everything = [RepoPath::from_git("")];
        let look = Look::Hinted(if event.cause.is_landmark() { &everything } else { first });
        let mut selection = Selection::of(repo, &previous, &limits, first, look)?;
        selection.note_crowded_out();
        let is_labelled = matches!(event.cause, Cause::Request { label: Some(_) });
        if selection.is_news(&previous) || is_labelled {
            announce(selection.most_bytes());
        }

        // No sweep takes the new content while this lives, so it must outlive the new record.
        let mut writer = self.all.journal.store().writer_without_flush();
        selection.read(repo, &limits, &mut writer)?;
        writer.flush()?;
        let Selection { snapshot, sightings, racy_bytes, .. } = selection;

        let unchanged =
            previous.id.clone().filter(|_| snapshot == previous.snapshot && !is_labelled);
        let is_new = unchanged.is_none();
        let now = repo.environment().now();
        let id = unchanged.unwrap_or_else(|| CheckpointId::after(previous.id.as_ref(), now));
        let mut log_length = previous.log_length;
        if is_new {
            let record = Record {
                version: log::VERSION,
                id: id.clone(),
                parent: previous.id.clone(),
                event: event.clone(),
                changed_by: activity.underway().filter(|it| it.may_have_led_to(event)),
                is_landmark: event.cause.is_landmark(),
                parent_is_landmark: activity.newest_is_landmark,
                delta: snapshot.since(&previous.snapshot),
            };
            log_length = log::append(&self.log_file(), log_length, &record)?;
            activity.newest_is_landmark = false;
            losses::note(activity, &record, &previous.snapshot);
        } else {
            activity.newest_is_landmark |= event.cause.is_landmark();
        }

        let latest = Latest {
            id: Some(id.clone()),
            log_length,
            snapshot,
            sightings,
            seen_since: Some(started),
        };
        if is_new || latest.sightings != previous.sightings || racy_bytes > CHEAP_TO_READ {
            // The log has it all, so this can be done without.
            let _ = latest.write(&self.latest_file());
        }
        let destroyed = self.destroyed(repo, event, activity.session(&event.agent, &id), &latest);
        let is_held = |file: &&FileState| **file != FileState::Missing;
        let files = latest.snapshot.files.values().filter(is_held).count();
        Ok(Taken { id, is_new, files, left_out: latest.snapshot.left_out, destroyed })
    }
}

impl Selection {
    /// Whether it is likely to make a new checkpoint.
    fn is_news(&self, previous: &Latest) -> bool {
        let (now, then) = (&self.snapshot, &previous.snapshot);
        let familiar = self.unread.iter().filter(|file| file.is_familiar).count();
        familiar < self.unread.len()
            || now.files.len() + familiar != then.files.len()
            || (&now.base, &now.index) != (&then.base, &then.index)
    }

    /// The most that it adds to the store and the log.
    fn most_bytes(&self) -> u64 {
        const RECORD: u64 = 1024;
        const ENTRY: u64 = 256;
        self.new_bytes + RECORD + ENTRY * (self.unread.len() + self.unread_blobs.len()) as u64
    }

    /// Stores the unread files and blobs, and adds them to the snapshot.
    fn read(&mut self, repo: &Repo, limits: &Limits, writer: &mut Writer) -> Result<()> {
        for unread in std::mem::take(&mut self.unread) {
            repo.environment().cancel().check()?;
            let is_tracked = unread.is_tracked();
            match save_file(repo.root()?, &unread.path, limits, writer)? {
                Found::File(file, stamp) => {
                    self.snapshot.files.insert(unread.path.clone(), file);
                    self.sightings.insert(unread.path, Sighting(stamp, None));
                }
                Found::Nothing => {
                    self.snapshot
                        .files
                        .extend(is_tracked.then_some((unread.path, FileState::Missing)));
                }
                Found::LeftOut(why) => drop(self.snapshot.left_out.insert(unread.path, why)),
            }
        }
        for blob in &self.unread_blobs {
            let (sha256, _) = writer.add(|sink| repo.read_blob(*blob, sink))?;
            self.snapshot.blobs.insert(*blob, sha256);
        }
        Ok(())
    }
}

enum Found {
    File(FileState, Stamp),
    Nothing,
    LeftOut(Omission),
}

impl From<io::Error> for Found {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Nothing,
            _ => Self::LeftOut(Omission::Unreadable),
        }
    }
}

/// It fails only if the store does. One file that can't be read must not cost the others their copy.
fn save_file(
    root: &Utf8Path,
    path: &RepoPath,
    limits: &Limits,
    writer: &mut Writer,
) -> Result<Found> {
    let place = path.under(root);
    if let Some(link) = place.symlink_metadata().ok().filter(|found| found.is_symlink()) {
        let read = FileState::read(root, path).map(|state| Found::File(state, Stamp::of(&link)));
        return Ok(read.unwrap_or(Found::LeftOut(Omission::Unreadable)));
    }
    let (mut file, metadata) = match platform::open_regular(&place) {
        Ok((_, metadata)) if metadata.len() > limits.file_size => {
            return Ok(Found::LeftOut(Omission::TooLarge));
        }
        Ok(opened) => opened,
        Err(cause) => return Ok(cause.into()),
    };
    // What is appended from here on is left for the next checkpoint, which sees a new stamp.
    let (mut sha256, mut size) = match copy_and_hash((&file).take(metadata.len()), io::sink()) {
        Ok(hashed) => hashed,
        Err(cause) => return Ok(cause.into()),
    };
    if !writer.has(&sha256, size)? {
        file.rewind().doing("read", &place)?;
        (sha256, size) = writer.add_from(file.take(metadata.len()), &place)?;
    }
    let state = FileState::File { sha256, size, mode: platform::mode(&metadata) };
    Ok(Found::File(state, Stamp::of(&metadata)))
}
