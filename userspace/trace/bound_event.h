/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Binds an entry or an exit to its function's signature and to the layout of its fetched values, so
 * that each parameter and the result can be read with its C type.
 */
#ifndef TRACE_BOUND_EVENT_H
#define TRACE_BOUND_EVENT_H

#include "trace/layouts.h"
#include "trace/source.h"
#include "trace/value.h"

#define NO_FIELD	0xff

/* A parameter or the result, with the numbers of the layout's fields that hold it. */
struct bound_slot {
	const struct slot *slot;
	char *name;
	u8 fields[VALUE_SPANS_MAX];	/* for each piece that is fetched */
	u8 string;			/* the field with the text that it points to */
	enum ioctl_role ioctl_role;
	bool shadowed;			/* an extra value has its name */
};

/* A fetched value that is no part of a parameter or of the result. */
struct extra {
	struct field field;
	const struct type *type;	/* NULL unless it is an expression's */
	u8 index;
};

struct program;

/* What all entries, or all exits, of one function with one layout have in common. */
struct binding {
	struct binding *next;
	struct symbol_answer function;
	u32 layout;
	bool is_exit;
	bool raw;				/* it was made without types */
	const struct signature *signature;	/* NULL if unknown */
	struct bound_slot *slots;		/* the parameters, or the result if it is known */
	struct extra *extras;
	unsigned int nr_slots, nr_extras, nr_fields;
	struct program *programs;		/* see trace/recorded_program.h */
	struct pool pool;			/* holds those */
};

/* An event with its binding and its fetched values. It is valid as long as the event is. */
struct bound_event {
	const struct kft_event *event;
	const struct binding *binding;
	unsigned int nr_fetched;
	struct kft_fetched fetched[FIELDS_MAX];
};

void bound_event_init(struct bound_event *bound, struct source *source,
		      const struct kft_event *event);

/* The same, with types even if the source is to be shown raw. */
void bound_event_init_typed(struct bound_event *bound, struct source *source,
			    const struct kft_event *event);

/* Collects the pieces of one parameter, or of the result, into @value. */
void bound_event_slot(const struct bound_event *bound, const struct bound_slot *slot,
		      struct value *value);

/* Returns the fetched value number @index, or NULL if the event lacks it. */
static inline const struct kft_fetched *bound_event_field(const struct bound_event *bound,
							  unsigned int index)
{
	return index < bound->nr_fetched ? &bound->fetched[index] : NULL;
}

bool source_is_typed(struct source *source, const struct kft_event *event);

/*
 * Reads the return value of @exit. Returns false if its type is unknown, in which case there is
 * only the register. The type keeps its typedefs, and may be void.
 */
bool source_result(struct source *source, const struct kft_event *exit, struct value *result);

/* Frees one value of a source's map of bindings. */
void bindings_free(void *first);

#endif /* TRACE_BOUND_EVENT_H */
