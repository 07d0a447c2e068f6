// SPDX-License-Identifier: GPL-2.0
#include <linux/ring_buffer.h>
#include <linux/trace.h>

#include "base/lock.h"
#include "event_export.h"
#include "probe/event.h"
#include "symbols/images.h"

#define INSTANCE	"kftrace"

static struct trace_array *instance;
static struct trace_buffer *buffer;
static struct kft_range committer;
static DECLARE_BITMAP(selected, U16_MAX + 1);
static DEFINE_PER_CPU(unsigned long, overruns_counted);

/* ftrace drops an interrupt's records once they fill the buffer up to the one it interrupted. */
static void count_overruns(void)
{
	unsigned long now = ring_buffer_commit_overrun_cpu(buffer, raw_smp_processor_id());
	unsigned long counted = this_cpu_read(overruns_counted);

	if (unlikely(now > counted) && this_cpu_cmpxchg(overruns_counted, counted, now) == counted)
		kft_lose_tracepoints(now - counted);
}

static void on_record(struct trace_export *export, const void *data, unsigned int size)
{
	const struct trace_entry *entry = data;
	struct kft_call call = kft_this_call();

	if (!test_bit(entry->type, selected))
		return;
	kft_record_tracepoint(&call, committer, entry, size);
	count_overruns();
}

static struct trace_export exporter = { .write = on_record, .flags = TRACE_EXPORT_EVENT };

/* struct trace_array is private, but a reservation tells its buffer, and that it is on. */
static struct trace_buffer *find_buffer(void)
{
	static struct trace_event_call call;
	static struct trace_event_file file = { .event_call = &call };
	struct trace_event_buffer reserved;

	file.tr = instance;
	if (!trace_event_buffer_reserve(&reserved, &file, sizeof(struct trace_entry)))
		return NULL;
	ring_buffer_discard_commit(reserved.buffer, reserved.event);
	return reserved.buffer;
}

/* If somebody has one of its files open, the instance stays, idle, and is used again next time. */
static void drop_instance(void)
{
	trace_array_put(instance);
	trace_array_destroy(instance);
	instance = NULL;
}

struct trace_array *kft_export_start(struct kft_parse_error *error)
{
	const struct kft_symbol *commit;
	int cpu;

	lockdep_assert_held(&kft_config_lock);
	if (instance)
		return instance;
	/* No system has this name, so the instance gets no files for events. */
	instance = kft_trace_array_get(INSTANCE, INSTANCE);
	if (!instance)
		return ERR_PTR(kft_reject(error, NULL, "cannot create the ftrace instance " INSTANCE));
	buffer = find_buffer();
	if (!buffer) {
		trace_array_put(instance);
		instance = NULL;
		return ERR_PTR(kft_reject(error, NULL, "the ftrace instance " INSTANCE
					  " is switched off; remove it"));
	}
	/* It has the options of the top level, and without this one it would fill up for good. */
	ring_buffer_change_overwrite(buffer, 1);
	for_each_possible_cpu(cpu)
		per_cpu(overruns_counted, cpu) = ring_buffer_commit_overrun_cpu(buffer, cpu);
	commit = kft_kernel_function("trace_event_buffer_commit");
	if (commit)
		committer = (struct kft_range){ commit->address, commit->size };
	register_ftrace_export(&exporter);
	return instance;
}

void kft_export_stop(void)
{
	lockdep_assert_held(&kft_config_lock);
	if (!instance)
		return;
	unregister_ftrace_export(&exporter);
	tracepoint_synchronize_unregister();
	kft_wait_for_writers();
	drop_instance();
}

void kft_export_select(u16 type, bool on)
{
	assign_bit(type, selected, on);
}
