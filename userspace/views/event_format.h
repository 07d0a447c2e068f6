/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of an event that several views print in the same way. */
#ifndef VIEWS_EVENT_FORMAT_H
#define VIEWS_EVENT_FORMAT_H

#include "base/json.h"
#include "trace/source.h"

#define TASK_LABELS		64

/* A view caches its text for recent tasks, since escaping a name at each event is slow. */
struct task_label {
	u32 tid;
	u32 pid;
	char comm[KFT_COMM_LEN];
	size_t size;		/* 0 until the view has filled in @text */
	char text[160];
};

/* Returns the cache entry for the task of @event. The entry is empty on a miss. */
static inline struct task_label *task_label(struct task_label labels[TASK_LABELS],
					    const struct kft_event *event)
{
	/* Every CPU's idle task has the tid 0. */
	struct task_label *label = &labels[(event->tid ?: event->cpu) % TASK_LABELS];

	if (label->tid != event->tid || label->pid != event->pid ||
	    memcmp(label->comm, event->comm, KFT_COMM_LEN)) {
		label->tid = event->tid;
		label->pid = event->pid;
		memcpy(label->comm, event->comm, KFT_COMM_LEN);
		label->size = 0;
	}
	return label;
}

static inline const char *task_name(const struct kft_event *event)
{
	return event->tid || event_is_imported(event) ? event->comm : "<idle>";
}

static inline const char *level_name(unsigned int level)
{
	static const char *const names[] = { "task", "softirq", "irq", "nmi" };

	return names[level];
}

/* Prints the name of @symbol, or @address if @symbol is NULL. */
static inline void put_symbol(struct writer *out, const struct symbol *symbol, u64 address)
{
	if (symbol)
		put_bytes(out, symbol->name, symbol->name_size);
	else
		put_hex(out, address);
}

static __always_inline void json_symbol(struct json *json, const char *key,
					const struct symbol *symbol, u64 address)
{
	if (symbol)
		json_plain(json, key, symbol->name, symbol->name_size);
	else
		json_hex(json, key, address);
}

/* Returns the name of the lowest bit in the causes of a gap. */
const char *gap_cause_name(unsigned int causes);

/* Adds the member "causes" of a gap. */
void json_causes(struct json *json, const struct kft_event *gap);

/* Adds the members "pid", "tid" and "comm". */
void json_task(struct json *json, const struct kft_event *event, const char *comm);

/* Adds the member "stack_shed" or "stack_cut" if a stack with these @flags is not whole. */
void json_stack_flags(struct json *json, u16 flags);

/* Writes a CLOCK_REALTIME value as an ISO 8601 date. */
void json_date(struct json *json, const char *key, u64 wall_ns);

#endif /* VIEWS_EVENT_FORMAT_H */
