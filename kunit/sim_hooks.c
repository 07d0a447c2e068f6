// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks of the simulated kernel that sim.h describes. They pick among the paths as
 * hooks/entry.c, hooks/stub.c and hooks/kretprobe.c do, but are told the state of the CPU.
 */
#include "sim.h"

#include "probe/call.h"
#include "probe/return.h"

/* The call that is being reported. */
static struct sim_frame *entering;

struct kft_return_data *kft_kretprobe_hook(struct kft_kretprobe_call *scratch,
					   struct ftrace_regs *fregs)
{
	if (sim.kretprobe_is_full)
		return NULL;
	entering->hook = SIM_KRETPROBED;
	entering->kretprobe = sim.kretprobe;
	/* The kernel's instances are not cleared either. */
	return memset(&entering->data, 0xa5, sizeof(entering->data));
}

/* Returns whether another path has to take over, after a fast path has given @outcome. */
static bool needs_retry(enum kft_outcome outcome)
{
	if (outcome == KFT_LEAVE_AND_RETRY)
		kft_leave_for_retry();
	return outcome == KFT_LEAVE_AND_RETRY || outcome == KFT_RETRY;
}

static enum kft_outcome take_fast_path(enum kft_path path, struct kft_probe *probe)
{
	probe->slow_flags = kft_path_names_task(path) ? kft_slow_flags() : 0;
	switch (path) {
	case KFT_PATH_ENTRY:
		return kft_probe_call(KFT_PATH_ENTRY, probe);
	case KFT_PATH_FETCH:
		return kft_probe_call(KFT_PATH_FETCH, probe);
	case KFT_PATH_STACK:
		return kft_probe_call(KFT_PATH_STACK, probe);
	case KFT_PATH_COUNT:
		return kft_probe_call(KFT_PATH_COUNT, probe);
	case KFT_PATH_WRAP:
		return kft_probe_call(KFT_PATH_WRAP, probe);
	case KFT_PATH_HOOK:
		return kft_probe_call(KFT_PATH_HOOK, probe);
	case KFT_PATH_OUTSIDE:
		return kft_probe_call(KFT_PATH_OUTSIDE, probe);
	default:
		return KFT_RETRY;
	}
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs, u16 state)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, &call, fregs, &writer };
	enum kft_outcome outcome;
	enum kft_path path;

	if (kft_task_is_known_filtered())
		return kft_filtered_task(kft_site_slot(kft_sites_live(), ip));
	path = kft_choose_path(&probe, kft_paths_for(kft_slow_flags()) & kft_paths_in(state),
			       kft_state_level(state));
	outcome = take_fast_path(path, &probe);
	if (path & (KFT_PATH_ENTRY | KFT_PATH_WRAP) && outcome == KFT_LEAVE_AND_RETRY) {
		kft_leave_for_retry();
		path = path == KFT_PATH_ENTRY ? KFT_PATH_FETCH : KFT_PATH_HOOK;
		outcome = take_fast_path(path, &probe);
	}
	if (needs_retry(outcome)) {
		kft_slow_entry(ip, caller, fregs, state);
		sim.slow++;
	} else {
		sim.fast_paths |= path;
		sim.fast++;
	}
}

/*
 * Keeps the results independent of the machine. A slow one would have its interrupts throttled,
 * and one whose cycle counter is unstable would never take a fast path.
 */
static void ignore_time(void)
{
	if (!sim.throttles)
		trace.cpu->budget = (struct kft_budget){ .credit = 1, .granted = 1 };
	kft_clock.fast_span = U64_MAX;
}

void sim_hook_call(struct sim_frame *frame, struct ftrace_regs *fregs, u16 state)
{
	/* ftrace takes one of its recursion locks on the way to a site's several callbacks. */
	unsigned long lock = sim.shared && strchr(sim.shared, frame->func) ?
			     BIT(__ffs(KFT_RECURSION_LOCKS)) : 0;

	entering = frame;
	ignore_time();
	preempt_disable();
	current->trace_recursion |= lock;
	on_entry(sim_site(frame->func)->site->ip, frame->call.caller, fregs, state);
	current->trace_recursion &= ~lock;
	preempt_enable();
}

static void on_stub_return(const unsigned long *stub_frame, const unsigned long *result, u16 state)
{
	unsigned long frame_addr = IS_ENABLED(CONFIG_X86_64) ? (unsigned long)&stub_frame[1] :
							       stub_frame[0];
	unsigned int level = kft_state_level(state);
	bool is_done = false;

	if (!kft_obstacles() && !kft_ring_is_entered())
		is_done = !needs_retry(kft_return_fast(KFT_PATH_WRAP, KFT_HOOK_FAST, frame_addr,
						       NULL, result, state, level));
	is_done = is_done || kft_stub_return_fast(frame_addr, result, state);
	if (!is_done)
		kft_stub_return_slow(frame_addr, result, state);
	sim.slow += !is_done;
	sim.fast += is_done;
	sim.fast_returns += is_done;
}

void sim_hook_return(const struct sim_frame *frame, u16 state)
{
	const unsigned long result[2] = {
		sim.return_regs[KFT_RETURN_REG], sim.return_regs[KFT_RETURN_REG_2]
	};

	ignore_time();
	preempt_disable();
	if (frame->hook == SIM_WRAPPED)
		on_stub_return((unsigned long *)frame->stub_frame, result, state);
	else if (frame->hook == SIM_KRETPROBED && frame->kretprobe == sim.kretprobe)
		kft_kretprobe_returned(&frame->data, result, state);
	preempt_enable();
}
