// SPDX-License-Identifier: GPL-2.0
/*
 * bench-calls time|survey SHAPE PADDING ROUNDS CALLS [GATE]
 *
 * Drives workload.ko for the benchmark. It makes ROUNDS rounds of CALLS calls, beneath about
 * PADDING extra stack frames. SHAPE is one of:
 *
 *	task		a round is one system call, which makes its calls in a loop
 *	spinlock	the same, under a spinlock
 *	irqsoff		the same, with interrupts off
 *	softirq		the loop runs in a tasklet that interrupts the system call
 *	hardirq		the loop runs in an irq_work that interrupts the system call
 *	varied		each call has a system call and a stack of its own
 *
 * "time" prints the nanoseconds of the median round. It writes 1 to the file GATE before the first
 * round, and 0 after the last.
 *
 * "survey" takes the same paths and measures their stacks. It prints the sum of all frames, the sum
 * of the frames in the module, the depths of the shallowest and the deepest stack, the number of
 * different stacks, and how many stacks equal the one before.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "selftests/fixtures/workload.h"

#define WAYS		10
#define REST_FACTOR	4
#define NS_PER_SECOND	1000000000

static const char *const context_names[WL_NR_CONTEXTS] = {
	[WL_TASK] = "task",
	[WL_SPINLOCK] = "spinlock",
	[WL_IRQS_OFF] = "irqsoff",
	[WL_SOFTIRQ] = "softirq",
	[WL_HARDIRQ] = "hardirq",
};

static int fd;

static long enter_by(unsigned int way)
{
	char byte = 0;
	struct iovec vector = { &byte, 1 };
	struct pollfd polled = { fd, POLLIN, 0 };
	fd_set set;

	switch (way) {
	case 0: return write(fd, &byte, 1);
	case 1: return pwrite(fd, &byte, 1, 0);
	case 2: return writev(fd, &vector, 1);
	case 3: return read(fd, &byte, 1);
	case 4: return pread(fd, &byte, 1, 0);
	case 5: return readv(fd, &vector, 1);
	case 6: return lseek(fd, 0, SEEK_SET);
	case 7: return ioctl(fd, WL_CALL);
	case 8: return poll(&polled, 1, 0);
	}
	FD_ZERO(&set);
	FD_SET(fd, &set);
	return select(fd + 1, &set, NULL, NULL, NULL);
}

/* Makes one round. With a varied plan, no two calls in a row use the same system call. */
static struct wl_totals run(const struct wl_plan *plan, unsigned int system_calls)
{
	static unsigned int way;
	struct wl_totals totals;
	unsigned int i;

	for (i = 0; i < system_calls; i++) {
		if (plan->varied)
			way = (way + 1 + random() % (WAYS - 1)) % WAYS;
		if (enter_by(way) < 0)
			err(1, "system call %u", way);
	}
	if (ioctl(fd, WL_TAKE, &totals))
		err(1, "WL_TAKE");
	if (totals.calls != (__u64)system_calls * plan->calls)
		errx(1, "%u system calls made %llu calls", system_calls, totals.calls);
	if (totals.strays)
		errx(1, "%llu calls came from another task; are softirqs threaded here?",
		     totals.strays);
	return totals;
}

/*
 * kftrace throttles itself once tracing in interrupts takes over a quarter of the CPU's time.
 * Sleeping after a round keeps the benchmark below that share.
 */
static void rest_after(__u64 round_ns)
{
	__u64 ns = REST_FACTOR * round_ns;
	const struct timespec time = { ns / NS_PER_SECOND, ns % NS_PER_SECOND };

	nanosleep(&time, NULL);
}

static int compare(const void *a, const void *b)
{
	const __u64 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void survey(const struct wl_plan *plan, unsigned int count, __u64 *hash)
{
	__u64 frames = 0, module_frames = 0, least = -1, most = 0;
	unsigned int i, distinct = 1, repeats = 0;

	for (i = 0; i < count; i++) {
		struct wl_totals totals = run(plan, 1);

		frames += totals.frames;
		module_frames += totals.module_frames;
		least = totals.frames < least ? totals.frames : least;
		most = totals.frames > most ? totals.frames : most;
		hash[i] = totals.stack_hash;
		repeats += i && hash[i] == hash[i - 1];
	}
	qsort(hash, count, sizeof(*hash), compare);
	for (i = 1; i < count; i++)
		distinct += hash[i] != hash[i - 1];
	printf("%llu %llu %llu %llu %u %u\n", frames, module_frames, least, most, distinct,
	       repeats);
}

static void set_gate(const char *path, const char *digit)
{
	int gate;

	if (!path)
		return;
	gate = open(path, O_WRONLY);
	if (gate < 0 || write(gate, digit, 1) != 1 || close(gate))
		err(1, "%s", path);
}

static _Noreturn void refuse_arguments(void)
{
	errx(2, "usage: bench-calls time|survey SHAPE PADDING ROUNDS CALLS [GATE]");
}

static enum wl_context parse_context(const char *shape)
{
	enum wl_context context;

	for (context = 0; context < WL_NR_CONTEXTS; context++)
		if (!strcmp(shape, context_names[context]))
			return context;
	errx(2, "'%s' is not task, spinlock, irqsoff, softirq, hardirq or varied", shape);
}

static unsigned int parse_count(const char *text, unsigned long least, unsigned long most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value < least || value > most)
		errx(2, "'%s' is not a number from %lu to %lu", text, least, most);
	return value;
}

int main(int argc, char **argv)
{
	unsigned int rounds, calls, i;
	struct wl_plan plan = {};
	__u64 *values;

	if (argc != 6 && argc != 7)
		refuse_arguments();
	plan.survey = !strcmp(argv[1], "survey");
	plan.varied = !strcmp(argv[2], "varied");
	if (!plan.survey && strcmp(argv[1], "time"))
		refuse_arguments();
	plan.context = plan.varied ? WL_TASK : parse_context(argv[2]);
	plan.padding = parse_count(argv[3], 0, WL_MAX_PADDING);
	rounds = parse_count(argv[4], 1, 100);
	calls = parse_count(argv[5], 1, WL_MAX_CALLS);
	plan.calls = plan.varied || plan.survey ? 1 : calls;

	fd = open("/proc/workload", O_RDWR);
	if (fd < 0 || ioctl(fd, WL_PLAN, &plan))
		err(1, "/proc/workload");
	values = calloc((size_t)rounds * calls, sizeof(*values));
	if (!values)
		err(1, "calloc");
	if (plan.survey) {
		survey(&plan, rounds * calls, values);
	} else {
		set_gate(argv[6], "1");
		for (i = 0; i < rounds; i++) {
			values[i] = run(&plan, calls / plan.calls).elapsed_ns;
			if (plan.context == WL_SOFTIRQ || plan.context == WL_HARDIRQ)
				rest_after(values[i]);
		}
		set_gate(argv[6], "0");
		qsort(values, rounds, sizeof(*values), compare);
		printf("%llu\n", values[rounds / 2]);
	}
	free(values);
	return 0;
}
