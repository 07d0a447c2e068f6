// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the scripts that sim.h describes. Each call in a script is a real call of
 * call_function(), so that the unwinder and the scopes have a real stack to look at.
 */
#include <linux/ctype.h>

#include "probe/call.h"
#include "sim.h"

static struct {
	struct kunit *test;
	const char *at;		/* the rest of the script */
	u16 state;		/* KFT_STATE_* of the simulated code */
} run;

/* Returns whether the slow path has to take over, after fast path @path has given @outcome. */
static bool needs_slow_path(enum kft_path path, enum kft_outcome outcome)
{
	if (outcome == KFT_LEAVE_AND_RETRY)
		kft_leave_for_retry();
	if (outcome == KFT_LEAVE_AND_RETRY || outcome == KFT_RETRY) {
		sim.slow++;
		return true;
	}
	sim.fast++;
	sim.fast_paths |= path;
	return false;
}

/* As a real hook does, this tries a fast path first. Returns whether the return is wanted. */
static __always_inline bool probe_call(enum kft_path path, unsigned long ip,
				       struct kft_return_hook *hook, struct sim_frame *frame)
{
	struct kft_return_data *pending = hook ? &frame->pending : NULL;
	struct kft_writer writer = { .state = run.state };
	struct kft_call call = frame->call;
	struct kft_probe probe = { ip, &call, &writer, kft_slow_flags(), hook, pending };
	enum kft_outcome outcome = kft_probe_call(path, &probe);

	if (!needs_slow_path(path, outcome))
		return outcome == KFT_HOOK_RETURN;
	call = frame->call;
	if (hook)
		return kft_slow_hooked_call(hook, probe.ip, &call, run.state, pending);
	kft_slow_entry(probe.ip, &call, run.state);
	return false;
}

/*
 * Keeps the results independent of the machine. A slow one would have its interrupts throttled,
 * and one whose cycle counter is unstable would never take a fast path.
 */
static void ignore_time(void)
{
	trace.cpu->budget = (struct kft_budget){};
	kft_clock.fast_span = U64_MAX;
}

static noinline void hook_call(struct sim_frame *frame)
{
	const struct kft_site_info *info = sim_site(frame->func);

	frame->hook = 0;
	if (!info)
		return;
	ignore_time();
	preempt_disable();
	if (info->hook) {
		if (probe_call(KFT_PATH_GRAPH, info->site->ip, info->hook, frame))
			frame->hook = info->hook->id;
	} else if (kft_slow_flags() & BIT(KFT_SLOW_COUNT)) {
		probe_call(KFT_PATH_COUNT, info->site->ip, NULL, frame);
	} else if (kft_slow_flags() & BIT(KFT_SLOW_STACK)) {
		probe_call(KFT_PATH_STACK, info->site->ip, NULL, frame);
	} else {
		probe_call(KFT_PATH_ENTRY, info->site->ip, NULL, frame);
	}
	preempt_enable();
}

static noinline void hook_return(const struct sim_frame *frame)
{
	const struct sim_hook *hook = sim_hook(frame->func);
	enum kft_outcome outcome;

	/* The hook that saw the call may have been detached since. */
	if (!hook || hook->hook.id != frame->hook)
		return;
	ignore_time();
	preempt_disable();
	outcome = kft_probe_return(KFT_PATH_GRAPH, &frame->pending, sim.return_regs, run.state);
	if (needs_slow_path(KFT_PATH_GRAPH, outcome))
		kft_slow_return(&frame->pending, sim.return_regs, run.state);
	preempt_enable();
}

/* Moves past @c if it comes next in the script. */
static bool take(char c)
{
	if (*run.at != c)
		return false;
	run.at++;
	return true;
}

static int run_list(void *unused);

/* @jumped_from is the call that has jumped to this function, or NULL. */
static noinline __noclone void call_function(const struct sim_frame *jumped_from)
{
	/* This points to the caller's frame pointer, which the return address follows. */
	unsigned long *record = __builtin_frame_address(0);
	struct sim_frame *frame = &sim.frames[sim.depth];

	frame->func = *run.at++;
	if (jumped_from) {
		frame->call = jumped_from->call;
		if (jumped_from->hook)
			frame->call.caller = SIM_TRAMPOLINE;
	} else {
		frame->call.regs = sim.regs;
		frame->call.sp = (unsigned long)(IS_ENABLED(CONFIG_X86_64) ? record + 1 : record);
		frame->call.fp = READ_ONCE_NOCHECK(*record);
		frame->call.caller = sim.caller ? sim.caller + sim.depth : _RET_IP_;
	}
	sim.depth++;
	hook_call(frame);
	if (take('('))
		run_list(NULL);
	if (take('>'))
		call_function(frame);
	if (!take('!'))
		hook_return(frame);
	sim.depth--;
}

static noinline void run_in_context(void)
{
	static const u16 states[] = {
		['S'] = KFT_STATE_SOFTIRQ,
		['I'] = KFT_STATE_HARDIRQ | KFT_STATE_IRQS_OFF,
		['N'] = KFT_STATE_NMI | KFT_STATE_HARDIRQ | KFT_STATE_IRQS_OFF,
		['O'] = KFT_STATE_IRQS_OFF,
		['P'] = 1,
	};
	u16 outer = run.state;
	u8 context = *run.at++;

	take('(');
	if (context == 'T') {
		smp_call_on_cpu(raw_smp_processor_id(), run_list, NULL, false);
		return;
	}
	run.state |= states[context];
	run_list(NULL);
	run.state = outer;
}

/* Runs the script up to its end, or up to the parenthesis that closes the current list. */
static noinline __noclone int run_list(void *unused)
{
	while (*run.at && !take(')')) {
		if (take('*'))
			sim.action(run.test);
		else if (isupper(*run.at))
			run_in_context();
		else if (!take(' '))
			call_function(NULL);
	}
	return 0;
}

void sim_run(struct kunit *test, const char *script)
{
	run.test = test;
	run.at = script;
	run.state = 0;
	run_list(NULL);
}

static char func_at(u64 address)
{
	char func;

	for (func = 'a'; func <= 'z'; func++)
		if (sim_address(func) == address)
			return func;
	return '#';
}

static int show_event(char *out, size_t size, const struct kft_event *event)
{
	static const char *const levels[] = { "", "@1", "@2", "@3" };
	char func = func_at(event->func);

	switch (event->type) {
	case KFT_REC_ENTRY:
		return scnprintf(out, size, " %c%s%s", func,
				 event->state & KFT_STATE_OUTERMOST ? "R" : "",
				 levels[kft_state_level(event->state)]);
	case KFT_REC_CALL:
		return scnprintf(out, size, " %c%u%s%s%s%s", func, event->depth,
				 event->call & KFT_CALL_ROOT ? "R" : "",
				 event->call & KFT_CALL_INFERRED ? "?" : "",
				 event->call & KFT_CALL_TAIL ? ">" : "",
				 levels[kft_event_level(event)]);
	case KFT_REC_EXIT:
		return scnprintf(out, size, " /%c%u", func, event->depth);
	case KFT_REC_LOST:
		return scnprintf(out, size, " lost:%llu", event->count);
	default:
		return scnprintf(out, size, " type:%u", event->type);
	}
}

void sim_expect(struct kunit *test, const char *script, const char *wanted)
{
	char events[256] = "";
	size_t used = 0;

	sim_run(test, script);
	while (trace_next(test))
		used += show_event(events + used, sizeof(events) - used, &trace.event);
	KUNIT_EXPECT_STREQ_MSG(test, skip_spaces(events), wanted, "after '%s'", script);
}
