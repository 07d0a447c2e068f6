/* SPDX-License-Identifier: GPL-2.0 */
/* What the views of single events have in common. */
#ifndef VIEWS_EVENT_FORMAT_H
#define VIEWS_EVENT_FORMAT_H

#include "base/clock.h"
#include "base/format.h"
#include "kmod/lib/decode.h"
#include "symbols/symbols.h"

#define TASK_LABELS		64

/* A view's text for one task, kept because escaping it at each event is slow. */
struct task_label {
	u32 tid;
	u32 pid;
	char comm[KFT_COMM_LEN];
	size_t size;		/* 0 until the view has filled in @text */
	char text[160];
};

static inline struct task_label *task_label(struct task_label labels[TASK_LABELS],
					    const struct kft_event *event)
{
	/* Every CPU's idle task has the number 0. */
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
	return event->tid ? event->comm : "<idle>";
}

/* The name, or @address where there is none. */
static inline char *put_symbol(char *at, const struct symbol *symbol, u64 address)
{
	return symbol ? put_bytes(at, symbol->name, symbol->name_size) : put_hex(at, address);
}

static inline char *put_state(char *at, u16 state)
{
	kft_state_text(state, at);
	return at + 5;
}

/* The causes of a gap, each between two @quote, joined by @separator. */
char *put_causes(char *at, u16 causes, const char *quote, const char *separator);

#endif /* VIEWS_EVENT_FORMAT_H */
