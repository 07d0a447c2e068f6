// SPDX-License-Identifier: GPL-2.0
#include "ftrace.h"
#include "oops.h"
#include "probe/hooked_returns.h"
#include "probe/verify.h"
#include "symbols/images.h"

/*
 * The hooked functions. The kernel's notifiers would not do, as they run only after it has
 * printed its report, and by then the ring is full of the calls that did the printing.
 */
static struct report_hook {
	const char *name, *older_name;
	enum kft_trigger_kind kind;
	unsigned long func, ip;
} reports[] = {
	{ "__warn", NULL, KFT_ON_WARN },
	{ "oops_enter", NULL, KFT_ON_OOPS },
	{ "vpanic", "panic", KFT_ON_PANIC },
	{ "oops_exit", NULL, KFT_ON_CALL },	/* no trigger: kftrace prints its report here */
};

#define OOPS_EXIT	(ARRAY_SIZE(reports) - 1)

static const struct kft_crash_ops *crash;

/* Cuts the stack down to the code that raised the exception, if one led here. */
static void trim_to_fault(struct kft_trigger_ctx *ctx, struct kft_stack *stack)
{
	const struct pt_regs *regs = stack->first_regs;

	if (!regs)
		return;
	kft_trigger_ctx_from_regs(ctx, regs);
	kft_unwind_trim_to_fault(ctx->frame_addr, stack);
}

static void fire_triggers(struct kft_writer *writer, const struct report_hook *report,
			  const struct kft_call *call)
{
	const struct kft_triggers *set = rcu_dereference_raw(kft_armed);
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	bool recording = !(kft_slow_flags() & KFT_NOT_RECORDING);
	bool counting = kft_slow_flags() & BIT(KFT_SLOW_AFTER);
	struct kft_trigger_ctx ctx;
	unsigned int i;

	if (!kft_triggers_have(set, report->kind))
		return;
	writer->state = kft_trigger_state(kft_state());
	kft_trigger_ctx_from_call(&ctx, call, report->func);
	stack->first_regs = NULL;
	kft_unwind(call, stack);
	if (report->kind != KFT_ON_PANIC)
		trim_to_fault(&ctx, stack);
	if (report->kind != KFT_ON_WARN)
		crash->note(writer, &ctx, stack, recording);

	for (i = 0; recording && i < set->count; i++)
		if (set->all[i]->kind == report->kind && kft_trigger_hit(set->all[i]))
			kft_fire(writer, set->all[i], &ctx, "");
	/* An earlier trigger's after= must not be spent on the kernel's printing. */
	if (counting)
		kft_freeze_now();
}

static void on_report(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		      struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	const struct report_hook *report;
	struct kft_writer writer;

	preempt_disable_notrace();
	if (ip == reports[OOPS_EXIT].ip) {
		crash->print();
	} else if (!(kft_slow_flags() & BIT(KFT_SLOW_RESIZE)) && kft_enter(&writer)) {
		kft_resolve_caller(&writer, &call);
		for (report = reports; report < reports + ARRAY_SIZE(reports); report++)
			if (report->ip == ip)
				fire_triggers(&writer, report, &call);
		kft_leave(&writer);
	}
	preempt_enable_notrace();
}

static struct ftrace_ops ops;

static int hook(void)
{
	struct report_hook *report;
	int err = 0;

	ops = (struct ftrace_ops){ .func = on_report, .flags = KFT_OPS_FL_REGS };
	for (report = reports; !err && report < reports + ARRAY_SIZE(reports); report++) {
		struct kft_symbol *symbol = kft_kernel_function(report->name);
		int offset;

		if (!symbol && report->older_name)
			symbol = kft_kernel_function(report->older_name);
		offset = kft_symbol_site(symbol);
		if (offset < 0) {
			err = offset;
			break;
		}
		report->func = symbol->address;
		report->ip = symbol->address + offset;
		err = ftrace_set_filter_ip(&ops, report->ip, 0, 0);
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

void kft_oops_hooks_init(const struct kft_crash_ops *crash_ops)
{
	crash = crash_ops;
}

int kft_oops_hooks_prepare(const struct kft_triggers *set)
{
	int err = has_fatal(set) ? crash->set_armed(true) : 0;

	if (err || hooked || !has_any(set))
		return err;
	err = hook();
	hooked = !err;
	return err;
}

void kft_oops_hooks_commit(const struct kft_triggers *set)
{
	if (!has_fatal(set))
		crash->set_armed(false);
	if (hooked && !has_any(set))
		hooked = kft_ftrace_unregister(&ops);
}
