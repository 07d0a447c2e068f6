/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A simulated kernel for the tracer to trace. It has 26 functions, named by the letters: 'a' to
 * 'p' are the kernel's own, and 'q' to 'z' are a module's. The address of 'z' is too far away to
 * fit one word of a record. The site table, the hooks' bookkeeping, the probes and the ring are
 * the module's real ones. Only the symbols and the hooks themselves are simulated.
 *
 * A test describes the calls to be made in a script:
 *
 *	a(b c) d	a calls b and then c, and after a has returned, d is called
 *	a>b		a ends by jumping to b, which is a tail call
 *	a!  a(b)!	the return hook misses the return of a
 *	S(a) I(a) N(a)	a is called in a softirq, in a hard interrupt, in an NMI
 *	O(a) P(a)	a is called with interrupts off, with preemption off
 *	T(a)		a is called by another task
 *	*		the test's own sim.action() runs here
 *
 * It then compares the recorded events with a line of these words:
 *
 *	a		an ENTRY of a
 *	a2		a CALL of a, at depth 2
 *	/a2		its EXIT
 *	lost:3		a gap of three events
 *
 * An entry or a call is followed by R if it is a root's, by ? if its end must be inferred, by >
 * if it is a tail call, and by @1, @2 or @3 if it is at that interrupt level.
 */
#ifndef KFT_KUNIT_SIM_H
#define KFT_KUNIT_SIM_H

#include "hooks/return_ops.h"
#include "probe/counters.h"
#include "probe/scope.h"
#include "trace.h"

#define SIM_FUNCS	26
#define SIM_MAX_DEPTH	(KFT_SCOPE_FRAMES + 4)
#define SIM_TRAMPOLINE	(KFT_TEXT_BASE - 0x200000)
#define SIM_LAYOUT	6	/* the layout number of the fetch spec */

/* What argument register @n holds, unless the test changes it. */
#define SIM_ARG(n)	(0x1122334455667700UL + (n))

/* The tracer's settings. Each of the first four lists the letters of functions, or is NULL. */
struct sim_config {
	const char *filter;
	const char *roots;
	const char *no_return;	/* their returns cannot be hooked */
	const char *irq_entry;	/* they are part of the interrupt entry code */
	const char *spec;	/* the fetch spec of 'a', without its braces */
	bool graph, count, stack, no_args;
	bool own_task;		/* sets the tasks file to trace only the test's own thread */
	u16 max_depth;
	unsigned long max_calls;
};

/* A simulated return hook. */
struct sim_hook {
	struct kft_return_hook hook;
	char funcs[SIM_FUNCS + 1];
	u32 calls;		/* the size of its pool */
	unsigned long missed;	/* a test adds to these two, as the kernel would */
	int also_missed;
};

/* A call that the script is inside. */
struct sim_frame {
	struct kft_call call;
	struct kft_return_data pending;
	u32 hook;		/* the id of the hook that waits for its return, or 0 */
	char func;
};

struct sim {
	/* A test may change these. */
	unsigned long regs[KFT_PTRACE_REGS];		/* at each call */
	unsigned long return_regs[KFT_PTRACE_REGS];	/* at each return */
	unsigned long caller;	/* if set, each call returns to this address plus its depth */
	void (*action)(struct kunit *test);
	struct kft_return_ops ops;	/* at first, each hook has a pool and serves one site */
	u64 memory;		/* the free bytes, before any pool is allocated */
	int calibrate_error;
	int attach_error;	/* what an attempt to hook @failing_func returns */
	char failing_func;

	/* These tell a test what has happened. */
	struct sim_frame frames[SIM_MAX_DEPTH];
	unsigned int depth;
	unsigned int fast, slow;	/* the calls and returns that each kind of path finished */
	unsigned int fast_paths;	/* the KFT_PATH_* that finished any */
	char hook_log[128];		/* "+ab" attaches a hook to a and b, "-ab" detaches it */
	bool hooks_left;		/* the last result of kft_returns_commit() */
	const struct kft_fetch_spec *spec;	/* sim_config.spec, parsed */
};

extern struct sim sim;

/* These are in sim_kernel.c. The first two are the init and exit functions of a suite. */
int sim_init(struct kunit *test);
void sim_exit(struct kunit *test);

/* Replaces all settings. If that fails, it returns the error and the old settings stay. */
int sim_try_configure(struct kunit *test, const struct sim_config *config);

#define sim_configure(test, ...) \
	sim_must_configure(test, &(const struct sim_config){ __VA_ARGS__ })
void sim_must_configure(struct kunit *test, const struct sim_config *config);

/* Replaces the rules of the tasks file with the formatted lines, and returns them. */
__printf(2, 3) struct kft_tasks *sim_set_tasks(struct kunit *test, const char *format, ...);

unsigned long sim_address(char func);
long sim_available_pages(void);

/* The site of @func in the live table, or NULL. */
struct kft_site_info *sim_site(char func);

/* The return hook of @func in the live table, or NULL. */
struct sim_hook *sim_hook(char func);

/* How many calls of @func, which must be traced, were filtered out or only counted. */
u64 sim_filtered(char func, enum kft_filtered_by reason);
u64 sim_counted(char func);

unsigned int sim_open_scopes(void);

/* The rest is in sim.c. */
void sim_run(struct kunit *test, const char *script);

/* Runs @script, and expects @wanted to be all the events that have not been consumed yet. */
void sim_expect(struct kunit *test, const char *script, const char *wanted);

#endif /* KFT_KUNIT_SIM_H */
