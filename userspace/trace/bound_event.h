/* SPDX-License-Identifier: GPL-2.0 */
/* An entry or an exit, put together with its function's signature and its layout. */
#ifndef TRACE_BOUND_EVENT_H
#define TRACE_BOUND_EVENT_H

#include "trace/layouts.h"
#include "trace/source.h"
#include "trace/value.h"

#define NO_FIELD	0xff

struct bound_slot {
	const struct slot *slot;
	char *name;
	u8 fields[VALUE_SPANS_MAX];	/* for each piece that is fetched */
	u8 string;
	bool shadowed;			/* an extra value has its name */
};

/* A fetched value that is no part of a parameter or of the result. */
struct extra {
	struct field field;
	const struct type *type;	/* NULL unless it is an expression's */
	u8 index;
};

/* What all entries, or all exits, of one function with one layout have in common. */
struct binding {
	struct binding *next;
	struct symbol_answer function;
	u32 layout;
	bool is_exit;
	const struct signature *signature;	/* NULL if unknown */
	struct bound_slot *slots;		/* the parameters, or the result if it is known */
	struct extra *extras;
	unsigned int nr_slots, nr_extras, nr_fields;
};

/* It points into its event. */
struct bound_event {
	const struct kft_event *event;
	const struct binding *binding;
	unsigned int nr_fetched;
	struct kft_fetched fetched[FIELDS_MAX];
};

void bound_event_init(struct bound_event *bound, struct source *source, const struct kft_event *event);

void bound_event_slot(const struct bound_event *bound, const struct bound_slot *slot,
		  struct value *value);

/* NULL if the event lacks it. */
static inline const struct kft_fetched *bound_event_field(const struct bound_event *bound,
						      unsigned int index)
{
	return index < bound->nr_fetched ? &bound->fetched[index] : NULL;
}

bool source_is_typed(struct source *source, const struct kft_event *event);

/*
 * What an exit returned. Returns false if the type is unknown, and then there is
 * only the register. The type keeps its typedefs, and may be void.
 */
bool source_result(struct source *source, const struct kft_event *exit, struct value *result);

void bindings_free(struct map *bindings);

#endif /* TRACE_BOUND_EVENT_H */
