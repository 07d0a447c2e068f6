// SPDX-License-Identifier: GPL-2.0
/* The commands that show what the ring holds. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "control/files.h"
#include "control/snapshot.h"
#include "kmod/lib/registers.h"
#include "monitor/monitor.h"
#include "views/open_calls.h"
#include "views/text.h"

#define STUCK		"stuck:"

#define LOG_DEFAULT	20
#define LOG_MAX		100000

/* Times in the ring are worked out from ticks, and can be a little early. */
#define CLOCK_SLACK_NS	1000000

static void free_kept(struct kept_event *kept)
{
	event_forget(kept);
	free(kept);
}

void freeze_forget(struct freeze *freeze)
{
	array_free(freeze->open, freeze->nr_open, free_kept);
	if (freeze->source)
		source_close(freeze->source);
	event_forget(&freeze->trigger);
	free(freeze->frozen);
	*freeze = (struct freeze){ 0 };
}

/*
 * Returns the earliest time that this freeze's trigger event can have. The ring may hold triggers
 * of earlier freezes, even when this one's is gone. @frozen has a time taken just before the
 * event's.
 */
static u64 earliest_trigger_ns(const char *frozen)
{
	const char *time = strstr(frozen + strnlen(frozen, KFT_COMM_LEN), ": trigger: ");
	char *fraction;
	u64 ns;

	if (!time)
		return FOR_EVER;
	while (time > frozen && time[-1] != ' ')
		time--;
	ns = strtoull(time, &fraction, 10) * NS_PER_SECOND;
	return ns + strtoull(fraction + 1, NULL, 10) * 1000 - CLOCK_SLACK_NS;
}

static void keep_calls_of_trigger(struct freeze *freeze)
{
	const struct kft_event *trigger = &freeze->trigger.event;
	size_t kept = 0;

	freeze->stuck = trigger->text_size > strlen(STUCK) &&
			!memcmp(trigger->text, STUCK, strlen(STUCK));
	for (size_t i = 0; i < freeze->nr_open; i++) {
		if (freeze->stuck && freeze->open[i]->event.tid == trigger->tid)
			freeze->open[kept++] = freeze->open[i];
		else
			free_kept(freeze->open[i]);
	}
	freeze->nr_open = kept;
}

size_t freeze_frames(const struct freeze *freeze)
{
	return freeze->stuck ? freeze->nr_open : freeze->trigger.event.nr_frames + 1U;
}

bool freeze_entry(const struct freeze *freeze, unsigned int level, struct kft_event *entry)
{
	if (!freeze->stuck)
		return frames_entry(&freeze->trigger.event, level, entry);
	*entry = freeze->open[freeze->nr_open - 1 - level]->event;
	return true;
}

static int find_trigger(struct freeze *freeze, struct typedb *typedb)
{
	u64 earliest_ns = earliest_trigger_ns(freeze->frozen);
	const struct kft_event *event;
	struct frames *frames;

	if (!*freeze->frozen)
		return complain("no trigger has fired; set one with 'break' or 'watch', then 'wait'");
	freeze->source = snapshot_open(typedb);
	if (!freeze->source)
		return -1;
	frames = frames_new(freeze->source);
	while ((event = frames_next(frames, freeze->source))) {
		if (event->type == KFT_REC_TRIGGER && event->ns >= earliest_ns)
			event_keep(&freeze->trigger, event);
		if (event_is_entry(event) && event->call & KFT_CALL_OPEN) {
			struct kept_event *kept = xcalloc(1, sizeof(*kept));

			event_keep(kept, event);
			array_add(freeze->open, freeze->nr_open, kept);
		}
	}
	frames_free(frames);
	keep_calls_of_trigger(freeze);
	if (!freeze->trigger.event.type)
		return complain("the trigger's event is not in the ring" MORE
				"the module's file 'frozen' still has its stack and registers");
	return freeze->source->incomplete ? -1 : 0;
}

const struct kft_event *freeze_trigger(struct monitor *monitor)
{
	struct freeze *freeze = &monitor->freeze;
	char *frozen = control_read("frozen");

	if (!frozen)
		return NULL;
	if (freeze->frozen && !strcmp(freeze->frozen, frozen)) {
		free(frozen);
		return &freeze->trigger.event;
	}
	freeze_forget(freeze);
	freeze->frozen = frozen;
	if (!find_trigger(freeze, monitor->typedb))
		return &freeze->trigger.event;
	freeze_forget(freeze);
	return NULL;
}

int monitor_ps(struct monitor *monitor, char *text)
{
	struct source *source = snapshot_open(monitor->typedb);
	struct view_options options = { 0 };

	if (!source)
		return -1;
	view_open(source, &options, false, monitor->out);
	return source_close(source);
}

static int show_open_calls(struct monitor *monitor, u64 pid)
{
	struct number_range task = { pid, pid };
	struct view_options options = { .selection = { .narrowed = true, .tasks = { &task, 1 } } };
	struct source *source = snapshot_open(monitor->typedb);
	size_t count;

	if (!source)
		return -1;
	count = view_open_backtraces(source, &options, monitor->out);
	selection_rewind(&options.selection);
	if (!count)
		complain("task %llu is in no traced call; 'ps' lists the tasks that are", pid);
	return source_close(source) || !count ? -1 : 0;
}

static int show_trigger(struct monitor *monitor)
{
	const struct kft_event *trigger = freeze_trigger(monitor);
	struct view_options options = { 0 };
	struct text_view view = { .source = monitor->freeze.source, .options = &options };

	if (!trigger)
		return -1;
	if (monitor->freeze.nr_open)
		return show_open_calls(monitor, trigger->tid);
	text_write_stack(&view, monitor->out, trigger);
	return 0;
}

int monitor_bt(struct monitor *monitor, char *text)
{
	u64 pid;

	if (!*text)
		return show_trigger(monitor);
	if (!parse_number(text, 10, &pid))
		return complain("bt '%s': expected the number of a process or a thread", shown(text));
	return show_open_calls(monitor, pid);
}

int monitor_regs(struct monitor *monitor, char *text)
{
#ifdef __aarch64__
	static const char *const names[] = KFT_ARM64_PTRACE_NAMES;
#else
	static const char *const names[] = KFT_X86_64_PTRACE_NAMES;
#endif
	const struct kft_event *trigger = freeze_trigger(monitor);
	unsigned int i;

	if (!trigger)
		return -1;
	if (!trigger->regs_known)
		return complain("this trigger was given no registers");
	for (i = 0; i < trigger->nr_regs && i < ARRAY_SIZE(names); i++) {
		if (trigger->regs_known >> i & 1)
			writer_printf(monitor->out, "%-8s0x%016llx\n", names[i],
				      kft_word64(trigger->regs, i));
	}
	return 0;
}

static void show_last(struct source *source, size_t wanted, struct writer *out)
{
	struct kept_event *last __free(free) = xcalloc(wanted, sizeof(*last));
	struct view_options options = { 0 };
	struct text_view view = { .source = source, .options = &options, .out = out };
	const struct kft_event *event;
	size_t count = 0, i;

	while ((event = source_next(source))) {
		if (text_shows(event))
			event_keep(&last[count++ % wanted], event);
	}
	for (i = count > wanted ? count - wanted : 0; i < count; i++) {
		struct kept_event *kept = &last[i % wanted];

		kept->event.frames = NULL;
		text_write_event(&view, out, &kept->event, 1);
		event_forget(kept);
	}
}

int monitor_log(struct monitor *monitor, char *text)
{
	u64 wanted = LOG_DEFAULT;
	struct source *source;

	if (*text && (!parse_number(text, 10, &wanted) || !wanted || wanted > LOG_MAX))
		return complain("log '%s': expected a number of events, from 1 to %d", shown(text),
				LOG_MAX);
	source = snapshot_open(monitor->typedb);
	if (!source)
		return -1;
	show_last(source, wanted, monitor->out);
	return source_close(source);
}

int monitor_save(struct monitor *monitor, char *text)
{
	return snapshot_save(text, monitor->argv, monitor->typedb, NULL);
}
