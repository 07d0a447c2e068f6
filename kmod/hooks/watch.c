// SPDX-License-Identifier: GPL-2.0
#include <linux/hw_breakpoint.h>

#include "arch/nofault.h"
#include "symbols/images.h"
#include "watch.h"

#define WATCHES_MAX	4	/* the debug registers of x86-64 */

int kft_watch_check(struct kft_parse_error *error)
{
	if (!KFT_CAN_WATCH)
		return kft_reject(error, NULL,
				  "watch works only on x86-64: here the write could not be stepped over");
	if (!IS_ENABLED(CONFIG_HAVE_HW_BREAKPOINT))
		return kft_reject(error, NULL, "watch needs a kernel with CONFIG_PERF_EVENTS");
	return 0;
}

int kft_watch_find(struct kft_trigger *trigger, unsigned long *size, struct kft_parse_error *error)
{
	const struct kft_pattern *pattern = &trigger->pattern;
	struct kft_variable variable = { .name = pattern->name };
	struct kft_image *image;

	kft_for_each_loaded_image(image) {
		unsigned int before = variable.count;

		if (kft_module_matches(pattern->module, image->name))
			kft_variable_find(image, &variable);
		if (variable.count > before)
			trigger->image = image->id;
	}
	if (variable.count > 1)
		return kft_reject(error, pattern->start,
				  "%u variables have this name: add :mod:MODULE, or give ADDRESS/LENGTH",
				  variable.count);
	if (!variable.count)
		return kft_reject(error, pattern->start, "no variable is called '%.60s'%s",
				  pattern->name, IS_ENABLED(CONFIG_KALLSYMS_ALL) ? "" :
				  " that a kernel without CONFIG_KALLSYMS_ALL can name");
	trigger->address = variable.address;
	*size = variable.size;
	return 0;
}

#if KFT_CAN_WATCH && defined(CONFIG_HAVE_HW_BREAKPOINT)

/* Writes the watched value into @text, unless it is in device memory, which is never read. */
static void describe_value(const struct kft_trigger *trigger, char *text, size_t room)
{
	u32 outer = kft_recursion_block();
	u64 value = 0;
	int err = kft_read_nofault(&value, trigger->address, trigger->length);

	if (err)
		scnprintf(text, room, " (now %s)", err == -ENXIO ? "<io>" : "<fault>");
	else
		scnprintf(text, room, " (now 0x%llx)", value);
	kft_recursion_unblock(outer);
}

static void on_write(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct kft_trigger *trigger = event->overflow_handler_context;
	struct kft_trigger_ctx ctx = {};
	struct kft_writer writer;
	char detail[32];

	/* A watch is armed before the write that asks for it is known to succeed. */
	if (kft_slow_flags() & KFT_NOT_RECORDING ||
	    !kft_triggers_hold(rcu_dereference_raw(kft_armed), trigger) || !kft_enter(&writer))
		return;
	if (kft_trigger_hit(trigger)) {
		writer.state = kft_trigger_state(kft_trap_state(regs, 0));
		describe_value(trigger, detail, sizeof(detail));
		kft_trigger_ctx_from_regs(&ctx, regs);
		kft_unwind_regs(regs, 0, &kft_scratch(&writer)->stack);
		kft_fire(&writer, trigger, &ctx, detail);
	}
	kft_leave(&writer);
}

static bool is_loaded(u32 id)
{
	const struct kft_image *image;

	kft_for_each_loaded_image(image)
		if (image->id == id)
			return true;
	return false;
}

static int arm(struct kft_trigger *trigger, struct kft_parse_error *error)
{
	struct perf_event * __percpu *events;
	struct perf_event_attr attr;
	int err;

	if (trigger->events || !trigger->length)
		return 0;
	if (!is_loaded(trigger->image))
		return kft_reject(error, NULL, "the module of '%.60s' has gone", trigger->text);
	hw_breakpoint_init(&attr);
	attr.bp_addr = trigger->address;
	attr.bp_len = trigger->length;
	attr.bp_type = HW_BREAKPOINT_W;
	events = register_wide_hw_breakpoint(&attr, on_write, trigger);
	err = PTR_ERR_OR_ZERO((void *)(__force unsigned long)events);
	if (err == -ENOSPC)
		kft_reject(error, NULL, "all %d debug registers are taken", WATCHES_MAX);
	else if (err)
		kft_reject(error, NULL, "the kernel will not watch 0x%lx: %pe", trigger->address,
			   ERR_PTR(err));
	else
		trigger->events = events;
	return err;
}

void kft_watch_disarm(struct kft_trigger *trigger)
{
	if (trigger->events)
		unregister_wide_hw_breakpoint(trigger->events);
	trigger->events = NULL;
}

#else

static int arm(struct kft_trigger *trigger, struct kft_parse_error *error)
{
	return trigger->length ? kft_watch_check(error) : 0;
}

void kft_watch_disarm(struct kft_trigger *trigger)
{
}

#endif

/* Disarms one watch of @before that @next lacks. Returns false if there is none. */
static bool disarm_one_unused(const struct kft_triggers *before, const struct kft_triggers *next)
{
	unsigned int i;

	for (i = 0; before && i < before->count; i++) {
		if (before->all[i]->events && !kft_triggers_hold(next, before->all[i])) {
			kft_watch_disarm(before->all[i]);
			return true;
		}
	}
	return false;
}

int kft_watches_prepare(const struct kft_triggers *before, const struct kft_triggers *next,
			struct kft_parse_error *error)
{
	unsigned int count = 0, i;
	int err = 0;

	for (i = 0; next && i < next->count; i++)
		count += !!next->all[i]->length;
	for (i = 0; !err && next && i < next->count; i++) {
		do {
			err = arm(next->all[i], error);
		} while (err == -ENOSPC && count <= WATCHES_MAX && disarm_one_unused(before, next));
	}
	return err;
}

void kft_watches_commit(const struct kft_triggers *before, const struct kft_triggers *next)
{
	while (disarm_one_unused(before, next))
		;
}
