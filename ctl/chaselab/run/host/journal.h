/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The record of changes to the host that have yet to be undone.
 *
 * Each run has a directory in /run/chaselab, and holds a write lock on a file in
 * it for as long as it lives. Any user can see that lock, and only root can take
 * it. A reboot empties /run, just as it undoes the changes.
 */
#ifndef HOST_JOURNAL_H
#define HOST_JOURNAL_H

#include <glib.h>
#include <stdbool.h>

#define JOURNAL_DIR "/run/chaselab"

/*
 * A run that sets knobs holds this alone, and runs that set none share it:
 * they would otherwise measure a host that changes under them.
 */
#define KNOBS_LOCK JOURNAL_DIR "/knobs.lock"

struct journal;

/* One change, which may or may not have been made yet. */
struct change {
	const char *kind; /* selects the way to undo it */
	const char *name; /* the file, module or device that it concerns */
	/* To go back to, in the kind's form; may be empty. */
	const char *original;
	bool marked; /* it was made, and what it left is still there */
};

/* Must succeed if the change was never made, or has been undone already. */
typedef bool journal_undo_fn(const struct change *change, GError **error);

/* A list of these ends with one that has no @kind. */
struct undo {
	const char *kind;
	journal_undo_fn *run;
};

/* Starts this run's journal. */
struct journal *journal_open(journal_undo_fn *undo, GError **error);

/* Returns once the change is on record. Make the change only after that. */
bool journal_add(struct journal *journal, const char *kind, const char *name,
		 const char *original, GError **error);

/*
 * Notes what the last change has left at @path: a file's value, or a directory's
 * identity. If something else is there by the time of the undo, that is another's
 * work, and is left alone.
 */
bool journal_mark(struct journal *journal, const char *path, GError **error);

/* Strikes out the last change, which has turned out not to be ours. */
bool journal_retract(struct journal *journal, GError **error);

unsigned int journal_length(const struct journal *journal);

/*
 * Undoes all but the first @keep changes, last first. One that fails stays on
 * record, and does not hold up the others.
 */
bool journal_rewind(struct journal *journal, unsigned int keep, GError **error);

/* Removes the journal if it is empty, and else leaves it for recovery. */
void journal_close(struct journal *journal);

/* Rewinds the journals of dead runs, with a line in @undone for each change. */
bool journal_recover(journal_undo_fn *undo, GPtrArray *undone, GError **error);

/* How many dead runs have left a journal. Any user may ask. */
unsigned int journal_count_dead(void);

#endif /* HOST_JOURNAL_H */
