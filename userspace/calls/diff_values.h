/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reduces the values of an event to what two runs can have in common. Each scalar and each string
 * becomes a field with a name. All addresses become one value. A value that is unknown, or that
 * must not count, has no field, and only the fields that both runs have are compared.
 */
#ifndef CALLS_DIFF_VALUES_H
#define CALLS_DIFF_VALUES_H

#include "base/array.h"
#include "base/intern.h"
#include "trace/bound_event.h"

#define RESULT_NAME	"$retval"

struct diff_field {
	u32 name : 29;		/* in diff_values.names */
	u32 is_target : 1;	/* it is the text or the symbol that the value points to */
	u32 is_own_id : 1;	/* it equals the pid or the tid of its task */
	u32 is_raw : 1;		/* it is a register without a type */
	u32 value;		/* a hash */
};

/* A field, with what is needed to print it. */
struct diff_item {
	struct diff_field field;
	u64 number;
	const struct type *type;	/* NULL if it is unknown */
	const char *text;		/* if set, this is the value; it is not terminated */
	u32 size;			/* of @text */
	enum ioctl_role ioctl_role;
};

/* A value of --ignore or --compare: [FUNCTION:]NAME, where both are globs. */
struct value_pattern {
	char *function, *name;
	bool ignore;
	bool used;
	const char *given;
};

/* The values of one name that were left out by a guess. The sums are of their hashes. */
struct guessed {
	u32 name;
	u64 sums[2];
};

/* Starts zeroed. */
struct diff_values {
	struct value_pattern *patterns;
	size_t nr_patterns;
	struct intern_table names;	/* terminated strings; a register's mark has HELD_* */
	struct ordered_map guessed;	/* by name */
	struct map plans;		/* by binding or by tracepoint */
	struct diff_item *items;	/* of the latest event */
	size_t nr_items, room;
};

/* Returns 0, or -1 after a message. @text must outlive @values. */
int diff_values_add_pattern(struct diff_values *values, const char *text, bool ignore);

/*
 * Fills @values->items from an entry, an EXIT or a TRACEPOINT. *@side is the run, 0 or 1, in
 * whose sums it counts; that may be NULL. Returns false if the user ignores its result.
 */
bool diff_values_read(struct diff_values *values, struct source *source,
		      const struct kft_event *event, const int *side);

/* Call this before a source that was read is closed. */
void diff_values_end_source(struct diff_values *values);

/*
 * Returns the one of the @count @others that has the name of @field and differs, or NULL.
 * It is most likely at @hint.
 */
const struct diff_field *diff_field_differs(const struct diff_field *field,
					    const struct diff_field *others, size_t count,
					    size_t hint);

/*
 * A register that a function does not use holds whatever was left in it, often a time or a position
 * of the tracer's own. What it has held in both runs is the only sign of that.
 */
#define HELD_NUMBER	0x1	/* other than 0 or an errno */
#define HELD_ADDRESS	0x2
#define HELD_JUNK	0x4	/* a wide number that is no address */
#define HELD_IN_CLONE	0x8	/* the compiler may have dropped any parameter, or the result */

/* Whether @field is a raw register that may well be unused. */
static inline bool diff_field_is_unsure(const struct diff_values *values,
					const struct diff_field *field)
{
	u32 held = field->is_raw ? interned(&values->names, field->name)->mark : 0;

	return held & (HELD_JUNK | HELD_IN_CLONE) || held == (HELD_NUMBER | HELD_ADDRESS);
}

static inline const char *diff_name(const struct diff_values *values, u32 name)
{
	return (const char *)interned(&values->names, name)->data;
}

void diff_values_free(struct diff_values *values);

/* Whether @number lies where the kernel is mapped, or a program whose addresses are randomised. */
static inline bool looks_like_address(u64 number)
{
	/* A mask has its ones at one end. */
	if (!(number & (number + 1)) || !(~number & -number))
		return false;
	return (number >= 0x550000000000 && number < 1ULL << 48) ||
	       (number >= 0xff00000000000000 && number < 0xffffffffff000000);
}

#endif /* CALLS_DIFF_VALUES_H */
