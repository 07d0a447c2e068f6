// SPDX-License-Identifier: GPL-2.0
#include "alarms.h"
#include "calls.h"
#include "crash.h"
#include "freeze.h"
#include "ftrace.h"
#include "symbols.h"

/* The kernel's notifiers for these come only after its printing. */
static struct report_hook {
	const char *name, *older_name;
	enum kft_trigger_kind kind;
	unsigned long func, ip;
} alarms[] = {
	{ "__warn", NULL, KFT_ON_WARN },
	{ "oops_enter", NULL, KFT_ON_OOPS },
	{ "vpanic", "panic", KFT_ON_PANIC },
	{ "oops_exit", NULL, KFT_ON_CALL },	/* not a trigger: where our report follows */
};

#define OOPS_EXIT	(ARRAY_SIZE(alarms) - 1)

/* Cuts the stack down to the code that raised the exception, if one led here. */
static void find_culprit(struct kft_cpu *cpu, struct kft_scene *scene, struct kft_stack *stack)
{
	const struct pt_regs *regs = stack->first_regs;

	if (!regs)
		return;
	kft_scene_from_regs(scene, regs);
	kft_unwind_culprit(cpu, scene->place, stack);
}

static void raise_alarm(struct kft_writer *writer, const struct report_hook *alarm,
			const struct kft_call *call)
{
	const struct kft_triggers *set = rcu_dereference_raw(kft_armed);
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	bool recording = !(kft_detours() & KFT_NOT_RECORDING);
	bool counting = kft_detours() & BIT(KFT_DETOUR_AFTER);
	struct kft_scene scene;
	unsigned int i;

	if (!kft_triggers_have(set, alarm->kind))
		return;
	writer->state = kft_outside_state(kft_state(1));
	kft_scene_from_call(&scene, call, alarm->func);
	stack->first_regs = NULL;
	kft_unwind(writer->cpu, call, stack);
	if (alarm->kind != KFT_ON_PANIC)
		find_culprit(writer->cpu, &scene, stack);
	if (alarm->kind != KFT_ON_WARN)
		kft_crash_note(writer, &scene, stack, recording);

	for (i = 0; recording && i < set->count; i++)
		if (set->all[i]->kind == alarm->kind && kft_trigger_hit(set->all[i]))
			kft_fire(writer, set->all[i], &scene, "");
	/* An earlier trigger's after= must not be spent on the kernel's printing. */
	if (counting)
		kft_freeze_now();
}

static void on_alarm(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	const struct report_hook *alarm;
	struct kft_writer writer;

	preempt_disable_notrace();
	if (ip == alarms[OOPS_EXIT].ip) {
		kft_crash_print();
	} else if (!(kft_detours() & BIT(KFT_DETOUR_RESIZE)) && kft_enter(&writer)) {
		if (kft_is_trampoline(caller))
			call.caller = kft_unwind_caller(writer.cpu, &call,
							&kft_scratch(&writer)->stack);
		for (alarm = alarms; alarm < alarms + ARRAY_SIZE(alarms); alarm++)
			if (alarm->ip == ip)
				raise_alarm(&writer, alarm, &call);
		kft_leave(&writer);
	}
	preempt_enable_notrace();
}

static struct ftrace_ops ops;

static int hook(void)
{
	struct report_hook *alarm;
	int err = 0;

	ops = (struct ftrace_ops){ .func = on_alarm, .flags = KFT_OPS_FL_REGS };
	for (alarm = alarms; !err && alarm < alarms + ARRAY_SIZE(alarms); alarm++) {
		struct kft_symbol *symbol = kft_kernel_function(alarm->name);
		int offset;

		if (!symbol && alarm->older_name)
			symbol = kft_kernel_function(alarm->older_name);
		offset = symbol ? kft_symbol_site(symbol) : -ENOENT;
		if (offset < 0) {
			err = offset;
			break;
		}
		alarm->func = symbol->address;
		alarm->ip = symbol->address + offset;
		err = ftrace_set_filter_ip(&ops, alarm->ip, 0, 0);
	}
	err = err ?: kft_ftrace_register(&ops);
	if (err)
		ftrace_free_filter(&ops);
	return err;
}

static bool hooked;

static bool has_fatal(const struct kft_triggers *set)
{
	return kft_triggers_have(set, KFT_ON_OOPS) || kft_triggers_have(set, KFT_ON_PANIC);
}

static bool has_any(const struct kft_triggers *set)
{
	return has_fatal(set) || kft_triggers_have(set, KFT_ON_WARN);
}

int kft_alarms_widen(const struct kft_triggers *set)
{
	int err = has_fatal(set) ? kft_crash_set(true) : 0;

	if (err || hooked || !has_any(set))
		return err;
	err = hook();
	hooked = !err;
	return err;
}

void kft_alarms_narrow(const struct kft_triggers *set)
{
	if (!has_fatal(set))
		kft_crash_set(false);
	if (hooked && !has_any(set))
		hooked = kft_ftrace_unregister(&ops);
}
