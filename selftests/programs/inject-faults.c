// SPDX-License-Identifier: GPL-2.0
/*
 * inject-faults FIRST STEP OPERATION
 *
 * OPERATION is one of:
 *
 *	write|append FILE TEXT
 *	read FILE
 *	load MODULE PARAMETERS
 *	unload MODULE COMMAND		COMMAND loads the module again
 *
 * Repeats the operation under the kernel's fault injection. The first time, its FIRST allocation or
 * user copy fails. Each later time, the one STEP further on fails, until the operation has no more.
 * Each time, the operation must either fail and change nothing, or do all that it does without a
 * fault. The program needs fixture.ko and bugs.ko, and leaves kftrace as it found it.
 */
#include <sched.h>
#include <sys/mman.h>

#include "torture.h"

#define TEXT_MAX	8192

struct state {
	char settings[TEXT_MAX];
	char sites[TEXT_MAX];
	char behaviour[TEXT_MAX];	/* what was read, and what known calls then record */
};

static const char *verb, *subject, *detail;
static char path[128], content[4 << 20];

static bool is(const char *word)
{
	return !strcmp(verb, word);
}

static void add(char *text, const char *name, const char *value)
{
	int used = strlen(text);

	if (used + snprintf(text + used, TEXT_MAX - used, "%s: %s\n", name, value) >= TEXT_MAX)
		errx(1, "the state is longer than %d bytes", TEXT_MAX);
}

static void add_number(char *text, const char *name, long number)
{
	char digits[24];

	sprintf(digits, "%ld", number);
	add(text, name, digits);
}

static void add_file(char *text, const char *name)
{
	char file[128];

	snprintf(file, sizeof(file), KFT "%s", name);
	must(get(file, content, sizeof(content)), file);
	add(text, name, content);
}

static long occurrences(const char *word)
{
	const char *at = content;
	long count = 0;

	for (; (at = strstr(at, word)); at++)
		count++;
	return count;
}

/* Adds a summary of the trace in @content, made only of what is the same in every run. */
static void add_trace(char *text)
{
	static const char *const words[] = {
		"fx_a(0x7", "fx_b(0x7", "fx_c(0x7", "x=7", " = 0x", "=> fx_", "LOST", "missed",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		add_number(text, words[i], occurrences(words[i]));
}

static void add_behaviour(char *text)
{
	must(put(KFT "tracing_on", O_TRUNC, "1\n"), "tracing_on");
	must(put(KFT "trace", O_TRUNC, "\n"), "trace");
	must(put(KFT "counts", O_TRUNC, "\n"), "counts");
	must(put(FIXTURE, 0, "chain 7\n"), FIXTURE);
	must(get(KFT "trace", content, sizeof(content)), "trace");
	add_trace(text);
	add_file(text, "counts");

	/* A watch freezes the trace, which gives a reader of "frozen" something to read. */
	must(put(BUGS, 0, "corrupt 1\n"), BUGS);
	add_file(text, "tracing_on");
	if (!is("read"))
		must(put(KFT "tracing_on", O_TRUNC, "1\n"), "tracing_on");
}

/* Fills in @state from kftrace's files. @size is how much the operation has read into @content. */
static void observe(struct state *state, long size)
{
	static const char *const settings[] = {
		"filter", "notrace", "roots", "tasks", "triggers", "tracing_on", "buffer_size_kb",
		"max_calls", "max_graph_depth", "options/args", "options/stack", "options/graph",
		"options/count", "options/overwrite", "options/follow_forks",
		"options/verify_stacks", "options/wrap",
	};

	memset(state, 0, sizeof(*state));
	if (access(KFT, F_OK)) {
		must(get("/sys/kernel/tracing/enabled_functions", state->sites, TEXT_MAX), "ftrace");
		return;
	}
	if (size > 0 && !strncmp(subject, "trace", 5))
		add_trace(state->behaviour);
	else if (size > 0)
		add_number(state->behaviour, "read", strstr(subject, "per_cpu") ? 1 : occurrences("\n"));
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		add_file(state->settings, settings[i]);
	add_file(state->sites, "functions");
	add_behaviour(state->behaviour);
}

static long operate(void)
{
	if (is("read"))
		return get(path, content, sizeof(content));
	if (is("load"))
		return load_module(subject, detail);
	if (is("unload"))
		return unload_module(subject);
	return put(path, is("write") ? O_TRUNC : O_APPEND, detail);
}

static void undo(const char *earlier)
{
	if (is("load"))
		must(unload_module(subject), "unloading");
	else if (is("unload") && system(detail))
		errx(1, "failed: %s", detail);
	else if (*earlier)
		must(put(path, O_TRUNC, earlier), "writing back");
}

/*
 * Runs the operation with its @nth allocation or user copy failing. Sets *@struck to whether the
 * operation got that far.
 */
static long operate_failing(unsigned long nth, bool *struck)
{
	int fd = open("/proc/self/fail-nth", O_RDWR);
	char left[16] = "";
	long result;

	if (fd < 0 || dprintf(fd, "%lu", nth) < 0)
		err(1, "/proc/self/fail-nth");
	result = operate();
	/* If the operation did not use up the fault, it can hit the read or the write below. */
	*struck = pread(fd, left, sizeof(left) - 1, 0) > 0 && !atoi(left);
	if (write(fd, "0", 1) < 0 && errno != EFAULT)
		err(1, "/proc/self/fail-nth");
	close(fd);
	return result;
}

static void compare(const char *found, const char *wanted, unsigned long nth, const char *when)
{
	if (strcmp(found, wanted))
		errx(1, "%s %s, fault %lu: %s\n--- found\n%s\n--- wanted\n%s", verb, subject, nth,
		     when, found, wanted);
}

static void compare_all(const struct state *found, const struct state *wanted, unsigned long nth,
			const char *when)
{
	compare(found->settings, wanted->settings, nth, when);
	compare(found->sites, wanted->sites, nth, when);
	compare(found->behaviour, wanted->behaviour, nth, when);
}

/*
 * Whether a module's sites are missing through no fault of kftrace. The kernel loads a module even
 * if ftrace has no memory to list its functions.
 */
static bool sites_are_excused(const struct state *state)
{
	char tag[64];

	snprintf(tag, sizeof(tag), "[%s]", subject);
	if (!is("load") || !strcmp(subject, "kftrace") || strstr(state->sites, tag))
		return false;
	must(get("/sys/kernel/tracing/available_filter_functions", content, sizeof(content)), "ftrace");
	return !strstr(content, tag);
}

static void prepare(char *earlier)
{
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	/* Lock our memory, or the injected failure could hit one of our own page faults. */
	if (mlockall(MCL_CURRENT | MCL_FUTURE) || sched_setaffinity(0, sizeof(first), &first))
		err(1, "cannot stay in place");
	snprintf(path, sizeof(path), KFT "%s", subject);
	if ((is("write") || is("append")) && strcmp(subject, "marker")) {
		must(get(path, earlier, TEXT_MAX - 1), path);
		strcat(earlier, "\n");
	}
}

int main(int argc, char **argv)
{
	static struct state before, after, now;
	static char earlier[TEXT_MAX];
	unsigned long nth, step, refused = 0, absorbed = 0;
	bool struck;

	if (argc < 5 || argc > 6 || atol(argv[1]) < 1 || atol(argv[2]) < 1)
		errx(2, "usage: inject-faults FIRST STEP write|append|read|load|unload WHAT [TEXT]");
	step = atol(argv[2]);
	verb = argv[3];
	subject = argv[4];
	detail = argv[5] ?: "";
	prepare(earlier);
	observe(&before, 0);
	observe(&before, 0);

	for (nth = atol(argv[1]), struck = true; struck; nth += step) {
		bool excused;
		long result;

		result = operate_failing(nth, &struck);
		if (result < 0 && (!struck || (result != -ENOMEM && result != -EFAULT)))
			errx(1, "%s %s, fault %lu: %s", verb, subject, nth, strerror(-result));
		observe(&now, result);
		if (result < 0) {
			compare_all(&now, &before, nth, "refused, but not as before");
			refused++;
			continue;
		}
		excused = struck && sites_are_excused(&now);
		/*
		 * Learn now what the operation does without a fault. Doing that at the start would
		 * hide allocations, because an operation that has succeeded once allocates less the
		 * next time.
		 */
		if (!absorbed++) {
			undo(earlier);
			observe(&after, 0);
			result = operate();
			must(result, subject);
			observe(&after, result);
		}
		if (excused)
			memcpy(now.sites, after.sites, TEXT_MAX);
		compare_all(&now, &after, nth, "accepted, but not as without a fault");
		undo(earlier);
		observe(&now, 0);
		compare_all(&now, &before, nth, "undone, but not as before");
	}
	printf("%s %s: %lu faults refused, %lu absorbed\n", verb, subject, refused, absorbed - 1);
	return 0;
}
