// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/time64.h>

#include "arch/arch.h"
#include "config/fetch_progs.h"
#include "hooks/events.h"
#include "lib/escape.h"
#include "symbols/images.h"
#include "text.h"

int kft_text_init(struct kft_text *text)
{
	*text = (struct kft_text){ kvmalloc(KFT_TEXT_ROOM, GFP_KERNEL), 0, KFT_TEXT_ROOM };
	return text->bytes ? 0 : -ENOMEM;
}

void kft_text_free(struct kft_text *text)
{
	kvfree(text->bytes);
}

void kft_text_printf(struct kft_text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text->size += vscnprintf(text->bytes + text->size, text->room - text->size, format, args);
	va_end(args);
}

/* The most common pieces avoid vsnprintf(), which would take most of the time of a read. */
static void put_bytes(struct kft_text *text, const char *bytes, size_t size)
{
	size = min(size, text->room - text->size - 1);
	memcpy(text->bytes + text->size, bytes, size);
	text->size += size;
}

void kft_text_put(struct kft_text *text, const char *string)
{
	put_bytes(text, string, strlen(string));
}

void kft_text_name(struct kft_text *text, const char *symbol)
{
	put_bytes(text, symbol, kft_cold_prefix(symbol) ?: strlen(symbol));
}

void kft_text_hex(struct kft_text *text, u64 value)
{
	char digits[sizeof("0x") + 16], *at = digits + sizeof(digits);

	*--at = '\0';
	do {
		*--at = hex_asc_lo(value);
		value >>= 4;
	} while (value);
	*--at = 'x';
	*--at = '0';
	kft_text_put(text, at);
}

static void put_escaped(struct kft_text *text, const char *bytes, size_t size)
{
	if (KFT_ESCAPED_SIZE(size) < text->room - text->size)
		text->size += kft_escape(text->bytes + text->size, bytes, size, 0);
}

/*
 * Appends the name of the function at @address. A return address is looked up one byte earlier,
 * since it can lie just past the end of the function that made the call.
 */
static void put_name(struct kft_text *text, u64 address, bool is_return, u64 ns)
{
	u64 start;
	const char *name = kft_function_at(address - is_return, ns, &start);

	if (name)
		kft_text_name(text, name);
	else
		kft_text_hex(text, address);
}

void kft_text_function(struct kft_text *text, u64 address, u64 ns)
{
	put_name(text, address, false, ns);
}

static void put_prefix(struct kft_text *text, const struct kft_event *event)
{
	char comm[KFT_ESCAPED_SIZE(KFT_COMM_LEN)] = "<idle>", state[6];

	if (event->tid)
		kft_escape(comm, event->comm, strlen(event->comm), 0);
	kft_state_text(event->state, state);
	kft_text_printf(text, "%16s-%-7u [%03u] %s %5llu.%06llu: ", comm, event->tid, event->cpu,
			state, event->ns / NSEC_PER_SEC, event->ns % NSEC_PER_SEC / NSEC_PER_USEC);
}

void kft_text_values(struct kft_text *text, const struct kft_event *event, const char *first,
		     const char *rest)
{
	const char *fields = event->values ? kft_layout_fields(event->layout) : NULL;
	unsigned int offset = 0;
	struct kft_fetched value;
	struct kft_field field;

	if (!fields)
		return;
	while (kft_layout_next(&fields, &field) && kft_event_value(event, &offset, &value)) {
		kft_text_printf(text, "%s%.*s=", first, (int)field.name_size, field.name);
		first = rest;
		if (field.type.form == KFT_FORM_SYMBOL && value.size == sizeof(u64))
			kft_text_function(text, kft_word64(value.data, 0), event->ns);
		else if (text->room - text->size > KFT_VALUE_TEXT_MAX)
			text->size += kft_value_text(text->bytes + text->size, &field.type, &value);
	}
}

void kft_text_counters(struct kft_text *text, const struct kft_event *exit)
{
	struct kft_counted counted;
	const char *before = " [";
	unsigned int offset = 0;

	for (; kft_event_counter(exit, &offset, &counted); before = " ") {
		if (counted.count == KFT_COUNT_UNKNOWN)
			kft_text_printf(text, "%s%s=?", before, counted.name);
		else
			kft_text_printf(text, "%s%s=%llu", before, counted.name, counted.count);
	}
	if (offset)
		kft_text_put(text, "]");
}

bool kft_text_args(struct kft_text *text, const struct kft_event *event)
{
	unsigned int i;

	for (i = 0; i < event->nr_args; i++) {
		kft_text_put(text, i ? ", " : "(");
		kft_text_hex(text, kft_word64(event->args, i));
	}
	kft_text_values(text, event, i ? ", " : "(", ", ");
	if (!i && !event->values)
		return false;
	kft_text_put(text, ")");
	return true;
}

static void put_frame(struct kft_text *text, u64 address, bool is_return, u64 ns)
{
	kft_text_put(text, " => ");
	put_name(text, address, is_return, ns);
	kft_text_put(text, "\n");
}

void kft_text_stack(struct kft_text *text, const struct kft_event *event)
{
	unsigned int i;

	if (!event->frames)
		return;
	if (event->stack_flags & KFT_STACK_SHED) {
		kft_text_put(text, " => (stack shed)\n");
		return;
	}
	if (kft_stack_has_func(event))
		put_frame(text, event->func, false, event->ns);
	for (i = 0; i < event->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(event, i);

		put_frame(text, frame.address, !frame.interrupted, event->ns);
	}
	if (event->stack_flags & KFT_STACK_CUT)
		kft_text_put(text, " => ...\n");
}

void kft_text_registers(struct kft_text *text, const struct kft_event *event)
{
	static const char *const names[KFT_PTRACE_REGS] = KFT_PTRACE_NAMES;
	unsigned int i;

	for (i = 0; i < event->nr_regs && i < ARRAY_SIZE(names); i++)
		if (event->regs_known & BIT_ULL(i))
			kft_text_printf(text, "%s 0x%llx\n", names[i], kft_word64(event->regs, i));
}

static void put_gap(struct kft_text *text, const struct kft_event *event)
{
	const char *separator = "";
	unsigned int cause;

	kft_text_printf(text, "CPU:%u [LOST %llu EVENTS] (", event->cpu, event->count);
	for (cause = 0; cause < KFT_LOST_CAUSES; cause++) {
		if (event->causes & BIT(cause)) {
			kft_text_put(text, separator);
			kft_text_put(text, kft_cause_name(cause));
			separator = ", ";
		}
	}
	kft_text_put(text, event->causes & KFT_GAP_OVERWRITTEN ? "overwritten)\n" : ")\n");
}

static void put_entry(struct kft_text *text, const struct kft_event *event)
{
	kft_text_function(text, event->func, event->ns);
	kft_text_args(text, event);
	kft_text_put(text, " <-");
	put_name(text, event->caller, true, event->ns);
}

static void put_exit(struct kft_text *text, const struct kft_event *event)
{
	kft_text_function(text, event->func, event->ns);
	kft_text_printf(text, " returned 0x%llx", event->retval);
	kft_text_values(text, event, " ", " ");
	kft_text_counters(text, event);
}

static void put_marker(struct kft_text *text, const struct kft_event *event)
{
	kft_text_put(text, "tracing_mark_write: ");
	put_escaped(text, event->text, event->text_size);
}

static void put_trigger(struct kft_text *text, const struct kft_event *event)
{
	kft_text_put(text, "trigger: ");
	put_escaped(text, event->text, event->text_size);
}

void kft_text_tracepoint_or_log(struct kft_text *text, const struct kft_event *event)
{
	if (event->type == KFT_REC_TRACEPOINT) {
		kft_text_put(text, kft_event_name(kft_event_tracepoint(event)) ?: "?");
		return;
	}
	kft_text_put(text, "log: ");
	put_escaped(text, event->text, event->text_size);
	kft_text_put(text, event->call & KFT_CALL_CUT ? "..." : "");
}

static void put_sched(struct kft_text *text, const struct kft_event *event)
{
	static const char *const verbs[] = {
		[KFT_SCHED_PREEMPT] = "preempt", [KFT_SCHED_SLEEP] = "sleep",
		[KFT_SCHED_WAKE] = "wake", [KFT_SCHED_RUN] = "run",
	};
	struct kft_sched sched = kft_event_sched(event);

	kft_text_printf(text, "sched: %s tid=%u%s%s", verbs[sched.what], sched.tid,
			sched.flags & KFT_SLEEP_UNINTERRUPTIBLE ? " uninterruptible" : "",
			sched.flags & KFT_SLEEP_IOWAIT ? " iowait" : "");
}

static void put_handoff(struct kft_text *text, const struct kft_event *event)
{
	static const char *const verbs[] = { "queue", "join", "start", "end", "cancel" };
	static const char *const flags[] = { "device", "rearm", "full", "untraced", "replaced" };
	struct kft_handoff handoff = kft_event_handoff(event);
	unsigned int i;

	kft_text_printf(text, "handoff: %s id=%llu via=%s%s", verbs[handoff.what], handoff.id,
			kft_via_name(handoff.via), event->text_size ? ":" : "");
	put_escaped(text, event->text, event->text_size);
	kft_text_printf(text, " object=0x%llx", handoff.object);
	if (event->func) {
		kft_text_put(text, " func=");
		kft_text_function(text, event->func, event->ns);
	}
	if (handoff.parent)
		kft_text_printf(text, " parent=%llu", handoff.parent);
	if (handoff.what == KFT_HANDOFF_START || handoff.what == KFT_HANDOFF_CANCEL)
		kft_text_printf(text, " queued_ns=%llu", event->duration_ns);
	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (handoff.flags & BIT(i))
			kft_text_printf(text, " %s", flags[i]);
}

/* What follows the timestamp, by type of event. A type without a row is not shown. */
static void (*const formatters[KFT_REC_FIRST_ATTACHMENT])(struct kft_text *text,
							  const struct kft_event *event) = {
	[KFT_REC_ENTRY] = put_entry,
	[KFT_REC_CALL] = put_entry,
	[KFT_REC_EXIT] = put_exit,
	[KFT_REC_MARKER] = put_marker,
	[KFT_REC_TRIGGER] = put_trigger,
	[KFT_REC_TRACEPOINT] = kft_text_tracepoint_or_log,
	[KFT_REC_LOG] = kft_text_tracepoint_or_log,
	[KFT_REC_SCHED] = put_sched,
	[KFT_REC_HANDOFF] = put_handoff,
};

bool kft_text_shows(const struct kft_event *event)
{
	/* The edges of interrupts serve only to add up time, which the text does not do. */
	if (event->type == KFT_REC_SCHED)
		return kft_event_sched(event).what < KFT_SCHED_IRQ_ENTER;
	return event->type == KFT_REC_LOST ||
	       (event->type < ARRAY_SIZE(formatters) && formatters[event->type]);
}

void kft_text_open_call(struct kft_text *text, const struct kft_event *entry, u64 until_ns)
{
	u64 ns = until_ns - min(until_ns, entry->ns);

	kft_text_printf(text, "%5llu.%06llu ", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC / NSEC_PER_USEC);
	put_prefix(text, entry);
	kft_text_printf(text, "%*s", 2 * entry->depth, "");
	put_entry(text, entry);
	kft_text_put(text, entry->call & KFT_CALL_NO_VALUES ? " [fetched values lost]" : "");
	kft_text_put(text, entry->call & KFT_CALL_OVER ? " [returned since]\n" : "\n");
}

void kft_text_event(struct kft_text *text, const struct kft_event *event)
{
	if (!kft_text_shows(event))
		return;
	if (event->type == KFT_REC_LOST) {
		put_gap(text, event);
		return;
	}
	put_prefix(text, event);
	formatters[event->type](text, event);
	kft_text_put(text, "\n");
	kft_text_stack(text, event);
}
