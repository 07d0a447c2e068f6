/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A simulated kernel for the tracer to trace. It has 26 functions, named by the letters: 'a' to
 * 'p' are the kernel's own, and 'q' to 'z' are a module's. The address of 'z' is too far away to
 * fit one word of a record, so 'z' is never wrapped. The site table, the probes, the scopes and
 * the ring are the module's real ones. The symbols, the stacks, ftrace, the stub and the kretprobe
 * are simulated.
 *
 * A test describes the calls to be made in a script:
 *
 *	a(b c) d	a calls b and then c, and after a has returned, d is called
 *	a>b		a ends by jumping to b, which is a tail call
 *	a!  a(b)!	the return of a is not reported
 *	S(a) I(a) N(a)	a is called in a softirq, in a hard interrupt, in an NMI
 *	E(a)		a is called on the interrupt stack, before the preempt count shows why
 *	O(a) P(a) B(a)	a is called with interrupts, preemption or bottom halves off
 *	T(a)		a is called by another task
 *	*		the test's own sim.action() runs here
 *
 * The end of a script closes all its parentheses. The test then compares the recorded events with
 * a line of these words:
 *
 *	a		an ENTRY of a
 *	a2		a CALL of a, at depth 2
 *	/a2		its EXIT
 *	lost:3		a gap of three events
 *	marker		a MARKER
 *
 * An entry or a call is followed by R if it is a root's, by ? if its end must be inferred, by >
 * if it is a tail call, and by @1, @2 or @3 if it is at that interrupt level.
 */
#ifndef KFT_KUNIT_SIM_H
#define KFT_KUNIT_SIM_H

#include "sim_stack.h"

#include "probe/counters.h"
#include "probe/scope_table.h"
#include "trace.h"

#define SIM_FUNCS	26
#define SIM_MAX_DEPTH	(KFT_SCOPE_FRAMES + 4)
#define SIM_TRAMPOLINE	(KFT_TEXT_BASE - 0x200000)
#define SIM_STUB_ENTRY	(KFT_TEXT_BASE - 0x180000)
#define SIM_STUB_RETURN	(SIM_STUB_ENTRY + 0x40)
#define SIM_LAYOUT	6	/* the layout number of the fetch spec */

/* The usual size of a frame. Every unwinder copies a frame of 64n - 16 bytes without padding. */
#define SIM_FRAME_SIZE	48

/* What argument register @n holds, unless the test changes it. */
#define SIM_ARG(n)	(0x1122334455667700UL + (n))

/* The tracer's settings. Each of the first four lists the letters of functions, or is NULL. */
struct sim_config {
	const char *filter;
	const char *roots;
	const char *no_return;	/* their returns cannot be hooked */
	const char *irq_entry;	/* they are part of the interrupt entry code */
	const char *spec;	/* the fetch spec of 'a', without its braces */
	bool graph, count, no_args, no_wrap;
	bool stack;		/* the calls then show the real stack, and none is wrapped */
	bool own_task;		/* sets the tasks file to trace only the test's own thread */
	u16 max_depth;
	unsigned long max_calls;
};

/* How a call's own return was hooked. A tail call that shares a stub frame has no hook. */
enum sim_hook {
	SIM_UNHOOKED = '-',
	SIM_WRAPPED = 'w',
	SIM_KRETPROBED = 'k',
};

/* A call that the script is inside. */
struct sim_frame {
	char func;
	enum sim_hook hook;
	struct kft_call call;		/* as ftrace has reported it */
	unsigned long stub_frame;	/* if it is wrapped: the stub's frame pointer */
	struct kft_return_data data;	/* if it has the kretprobe: what that keeps for it */
	unsigned int kretprobe;		/* and sim.kretprobe at that time */
};

struct sim {
	/* A test may change these. */
	unsigned long regs[KFT_PTRACE_REGS];		/* at each call */
	unsigned long return_regs[KFT_PTRACE_REGS];	/* at each return */
	unsigned long caller;		/* each call returns to this address plus its depth */
	u16 frame_sizes[SIM_FUNCS];	/* the outermost calls are made from a frame like x's */
	const char *shared;		/* the functions at which there is another tracer */
	bool kretprobe_is_full;
	bool throttles;			/* leaves the CPU's budget to the test and the tracer */
	void (*action)(struct kunit *test);

	/* These tell a test what has happened. */
	struct sim_frame frames[SIM_MAX_DEPTH];
	unsigned int depth;
	char hooks[2 * SIM_MAX_DEPTH];	/* the enum sim_hook of the last script's traced calls */
	unsigned int stack_added;	/* the most stack that the stub took in that script */
	unsigned int fast, slow;	/* the calls, and returns into the stub, that each took */
	unsigned int fast_returns;
	unsigned int fast_paths;	/* the KFT_PATH_* that finished any call */
	unsigned int kretprobe;		/* how often the kretprobe has been unregistered */
	const struct kft_fetch_spec *spec;	/* sim_config.spec, parsed */
};

extern struct sim sim;

/* These are in sim_kernel.c. The first two are the init and exit functions of a suite. */
int sim_init(struct kunit *test);
void sim_exit(struct kunit *test);

/* Replaces all settings. */
#define sim_configure(test, ...) \
	sim_set_config(test, &(const struct sim_config){ __VA_ARGS__ })
void sim_set_config(struct kunit *test, const struct sim_config *config);

/* Replaces the rules of the tasks file with the formatted lines, and returns them. */
__printf(2, 3) struct kft_tasks *sim_set_tasks(struct kunit *test, const char *format, ...);

/* Tells the tracer that the current task has exited and been freed. */
void sim_end_task(void);

unsigned long sim_address(char func);

/* The site of @func in the live table, or NULL. */
struct kft_site_info *sim_site(char func);

/* How many calls of @func, which must be traced, were filtered out or only counted. */
u64 sim_filtered(char func, enum kft_filtered_by reason);
u64 sim_counted(char func);

static inline long sim_returns_missed(void)
{
	return atomic_long_read(&kft_returns_missed);
}

/* These are in sim_hooks.c. They report a call to the tracer, or its return. */
void sim_hook_call(struct sim_frame *frame, struct ftrace_regs *fregs, u16 state);
void sim_hook_return(const struct sim_frame *frame, u16 state);

/* These are in tested_hooks.c. The balance is how many calls the tracer thinks are in the stub. */
void sim_load_stub(void);
long sim_stub_balance(void);

/* These are in tested_scopes.c. A scope is open while it holds a call. */
unsigned int sim_open_scopes(void);
unsigned int sim_owned_scopes(void);
void sim_leave_spare_scopes(unsigned int count);

/* The rest is in sim.c. */
void sim_run(struct kunit *test, const char *script);

/* Runs @script, and expects @wanted to be all the events that have not been consumed yet. */
void sim_expect(struct kunit *test, const char *script, const char *wanted);

/* Returns @before, then @count times @text, and then @after. */
const char *sim_repeat(struct kunit *test, const char *before, const char *text, unsigned int count,
		       const char *after);

#endif /* KFT_KUNIT_SIM_H */
