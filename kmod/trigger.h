/* SPDX-License-Identifier: GPL-2.0 */
/* One line of the triggers file, and sets of them. */
#ifndef KFT_TRIGGER_H
#define KFT_TRIGGER_H

#include <linux/percpu.h>
#include <linux/refcount.h>

#include "lib/fetch_spec.h"
#include "lib/pattern.h"

#define KFT_TRIGGERS_MAX	32
#define KFT_TRIGGER_TEXT_MAX	900

enum kft_trigger_kind {
	KFT_ON_CALL,
	KFT_ON_SLOW,
	KFT_ON_ERROR,
	KFT_ON_WARN,
	KFT_ON_OOPS,
	KFT_ON_PANIC,
	KFT_ON_WATCH,
	KFT_ON_MARKER,
};

/* Shared by the sets that hold it. */
struct kft_trigger {
	refcount_t users;
	enum kft_trigger_kind kind;
	bool remove;			/* it was written after a '!' */
	bool stop;			/* send SIGSTOP */
	bool exact;			/* not the function's clones */
	u64 hit;			/* fires at every this many hits */
	u64 after;			/* events to go on for */
	atomic64_t hits;

	struct kft_pattern pattern;	/* of a function; of a marker, @name is the glob */
	struct kft_fetch_spec condition;	/* no tests if there is none */
	u64 slow_ticks;

	unsigned long address;		/* of a watch */
	u8 length;
	u32 image;			/* the id of the module that holds it, or 0 */
	struct perf_event * __percpu *events;

	char text[];
};

/* Never changed once published. */
struct kft_triggers {
	unsigned int count;
	struct kft_trigger *all[KFT_TRIGGERS_MAX];
};

static inline bool kft_trigger_has_function(const struct kft_trigger *trigger)
{
	return trigger->kind <= KFT_ON_ERROR;
}

/* Adds the trigger of @line, if it has one, to @edits. Needs kft_config_lock. */
int kft_triggers_parse(struct kft_triggers *edits, const char *line, struct kft_parse_error *error);

/* A new set: @old after @edits, or if @replace, @edits alone. A trigger that stays is shared. */
struct kft_triggers *kft_triggers_edit(const struct kft_triggers *old,
				       const struct kft_triggers *edits, bool replace,
				       struct kft_parse_error *error);

bool kft_triggers_hold(const struct kft_triggers *set, const struct kft_trigger *trigger);
bool kft_triggers_have(const struct kft_triggers *set, enum kft_trigger_kind kind);
void kft_triggers_free(struct kft_triggers *set);

#endif /* KFT_TRIGGER_H */
