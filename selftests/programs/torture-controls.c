// SPDX-License-Identifier: GPL-2.0
/*
 * torture-controls SEED SECONDS [keep]
 *
 * Several processes use kftrace's files at random, while others make traced calls, take a CPU
 * offline and unload modules. Each process runs all of its operations at least once, and fails on
 * any error that the operation should not give. The seed fixes what each process does, but not how
 * the processes interleave. The program needs fixture.ko and bugs.ko.
 *
 * With "keep", the processes that would change or limit what is traced are left out.
 */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "torture.h"

#define PICK(array)	((array)[below(ARRAY_SIZE(array))])
#define MAX_OPERATIONS	8
#define FIRST_KEEPING_ROLE	4

static const char *const patterns[] = {
	":mod:fixture", "fx_leaf", "fx_[abc]", "fx_*:mod:fixture", "fx_hold", "fx_sleep",
	"fx_recurse", "fx_job_run", "buggy_*", ":mod:modload_one", ":mod:modload_*",
	"modload_same_name:mod:modload_two", "vfs_*", "ksys_read", "schedule", "hrtimer_interrupt",
	"do_exit", "kernel_clone", "cpuhp_*", "do_init_module", "mutex_lock", "vfree",
	"no_such_function", "fx_[", ":mod:", "# a comment", "",
};

static const char *const fetch_specs[] = {
	"{}", "{ args=2 }", "{ exact a=$arg1:u32 b=$stack2 who=$comm }",
	"{ s=+0($arg1):string u=+0($arg2):ustring }", "{ deep=+8(+0(+16($arg1))):x8[24] }",
	"{ if $arg1:u8 & 1 }", "{ return r=$retval:s32 out=+0($arg1):u64 }",
	"{ f=$arg2:symbol if $comm ~ \"tort*\" || !($arg3 > 5) }", "{ x=$arg0 }", "{ if (",
};

static const char *const extras[] = {
	"+sched", "+follow", "!+follow", "+link a fx_a { $arg1 } => fx_c { $arg1 }", "!+link",
	"+link b fx_b { return $retval } => modload_same_name:mod:modload_two { $arg1:u8 }",
	"+event sched:sched_switch", "+log", "+counter page-faults", "+ustack", "+link c",
};

static const char *const triggers[] = {
	"call:fx_a hit=50", "call:fx_args stop", "call:fx_leaf after=100 if $arg1 == 3",
	"slow:fx_spin>100us", "slow:vfs_read>1s", "error:buggy_fail hit=3",
	"error:*_init:mod:modload_one", "call:two_work:mod:modload_two", "warn", "oops", "panic",
	"watch:buggy_counter", "watch:buggy_counter+4/4 after=10", "watch:fail:mod:modload_one",
	"marker:freeze*", "!warn", "!watch:buggy_counter", "slow:fx_a", "",
	"stuck:fx_sleep>2ms hit=5", "stuck:fx_*>1ms hit=20 after=10", "stuck:vfs_read>20ms stop",
};

typedef long (*operation_fn)(void);

static bool one_cpu;
static char buffer[64 << 10];
static const char *subject;	/* the file or module of the current operation */

static unsigned int below(unsigned int limit)
{
	return lrand48() % limit;
}

static const char *file(const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), KFT "%s", name);
	if (one_cpu && strstr(path, "cpu1"))
		strstr(path, "cpu1")[3] = '0';
	subject = name;
	return path;
}

static long ignore_error(long result, int harmless)
{
	return result == -harmless ? 0 : result;
}

static long put_number(const char *name, unsigned int number)
{
	sprintf(buffer, "%u\n", number);
	return put(file(name), O_TRUNC, buffer);
}

/*
 * Writes @buffer to a file, in pieces that are cut at random. Half of the time it skips fsync(), so
 * that close() applies the change.
 */
static long edit(const char *name)
{
	int fd = open(file(name), O_RDWR | (below(2) ? O_TRUNC : O_APPEND));
	const char *rest = buffer;
	long result = 0;

	if (fd < 0)
		return -errno;
	while (*rest && result >= 0) {
		size_t size = below(8) ? strlen(rest) : 1 + below(strlen(rest));

		result = result_of(write(fd, rest, size));
		rest += result > 0 ? result : 0;
	}
	if (result >= 0 && below(2))
		result = apply(fd);
	close(fd);
	return ignore_error(result, EINVAL);
}

static long edit_patterns(const char *name, unsigned int lines, bool braces)
{
	char *end = stpcpy(buffer, "\n");

	while (lines--) {
		bool remove = !below(8);
		const char *pattern = PICK(patterns);

		/* Lockdep reports the kretprobe on a CPU that RCU is not watching yet. */
		if (!strcmp(pattern, "cpuhp_*") && !access("/proc/lockdep", F_OK))
			pattern = "cpuhp_invoke_callback";
		end += sprintf(end, "%s%s %s\n", remove ? "!" : "", pattern,
			       braces && !remove && !below(3) ? PICK(fetch_specs) : "");
	}
	if (!strcmp(name, "filter") && !below(3))
		sprintf(end, "%s\n", PICK(extras));
	return edit(name);
}

static long edit_filter(void)
{
	return edit_patterns("filter", 1 + below(3), true);
}

static long edit_roots(void)
{
	return edit_patterns("roots", below(3), true);
}

static long edit_notrace(void)
{
	return edit_patterns("notrace", below(2), false);
}

static long edit_triggers(void)
{
	char *end = stpcpy(buffer, "\n");

	for (unsigned int lines = below(4); lines; lines--)
		end += sprintf(end, "%s\n", PICK(triggers));
	/* ENOSPC is expected, since four watches take all the debug registers. */
	return ignore_error(edit("triggers"), ENOSPC);
}

static long edit_tasks(void)
{
	static const char *const lines[] = {
		"pid %d\n", "tid %d\n", "comm tort*\n", "comm *\n%d\n", "\n", "\n", "tid -%d\n",
	};
	pid_t sibling = getppid() + below(12);

	sprintf(buffer, PICK(lines), sibling);
	return edit("tasks");
}

static long switch_mode(void)
{
	if (!below(4))
		return put_number("options/wrap", !!below(4));
	return below(3) ? put_number("options/graph", !!below(3)) :
			  put_number("options/count", !below(4));
}

static long switch_option(void)
{
	static const char *const names[] = {
		"options/args", "options/stack", "options/overwrite", "options/follow_forks",
	};
	const char *name = PICK(names);

	/* verify_stacks is slow and prints to the log, so switch it only seldom. */
	if (!below(16))
		return put_number("options/verify_stacks", !below(4));
	return put_number(name, below(2));
}

static long switch_tracing(void)
{
	return put_number("tracing_on", !!below(8));
}

static long set_limit(void)
{
	const char *name = below(2) ? "max_calls" : "max_graph_depth";

	return put_number(name, below(4) ? 0 : below(8));
}

static long resize(void)
{
	return put_number("buffer_size_kb", 1 + below(below(2) ? 32 : 512));
}

static long clear(void)
{
	static const char *const names[] = { "trace", "trace", "counts", "error_log" };

	return put(file(PICK(names)), O_TRUNC, "\n");
}

static long mark(void)
{
	size_t size = 1 + below(1100);

	memset(buffer, 'a' + below(26), size);
	buffer[size] = '\0';
	return ignore_error(put(file("marker"), 0, below(16) ? buffer : "freeze\n"), E2BIG);
}

/* Reads part of a random file, with reads of any size and seeks between them. */
static long read_some(void)
{
	static const char *const names[] = {
		"trace", "trace", "trace", "filter", "notrace", "roots", "functions", "tasks",
		"triggers", "frozen", "stats", "counts", "error_log", "buffer_size_kb", "memory",
		"names/modules", "names/layouts", "per_cpu/cpu0/snapshot", "per_cpu/cpu1/snapshot",
		"open_calls", "open_calls", "open_calls_raw", "names/pids", "names/exited_pids",
	};
	int fd = open(file(below(200) ? PICK(names) : "names/kernel"), O_RDONLY);
	long result = result_of(fd);

	for (unsigned int reads = 1 + below(6); reads; reads--) {
		size_t size = 1 + below(below(2) ? 64 : sizeof(buffer)), offset = below(8192);

		if (!below(4) && result >= 0)
			result = result_of(lseek(fd, offset, SEEK_SET));
		if (result >= 0)
			result = result_of(read(fd, buffer, size));
	}
	close(fd);
	return strcmp(subject, "memory") ? result : ignore_error(result, EIO);
}

static const char *random_stream(void)
{
	static const char *const names[] = { "trace_pipe", "per_cpu/cpu0/raw", "per_cpu/cpu1/raw" };

	return file(PICK(names));
}

static long poll_and_consume(void)
{
	struct pollfd stream = { open(random_stream(), O_RDONLY | O_NONBLOCK), POLLIN, 0 };
	size_t size = 8192 + below(sizeof(buffer) - 8192);
	int wait_ms = below(20);
	long result;

	if (stream.fd < 0)
		return ignore_error(-errno, EBUSY);
	result = result_of(poll(&stream, 1, wait_ms));
	if (result >= 0)
		result = ignore_error(result_of(read(stream.fd, buffer, size)), EAGAIN);
	close(stream.fd);
	return result;
}

/* Has a child repeat @operation, and kills it at any point. */
static long cut_short(operation_fn operation)
{
	pid_t child = fork();
	long result = 0;
	int status;

	if (child < 0)
		return -errno;
	while (!child && result >= 0)
		result = operation();
	if (!child)
		_exit(-result);
	usleep(below(100000));
	kill(child, below(2) ? SIGKILL : SIGTERM);
	if (waitpid(child, &status, 0) < 0)
		return -errno;
	return WIFEXITED(status) ? -WEXITSTATUS(status) : 0;
}

static long block(void)
{
	int fd = open(random_stream(), O_RDONLY);

	if (fd < 0)
		return errno == EBUSY ? usleep(5000) : -errno;
	while (read(fd, buffer, sizeof(buffer)) > 0)
		;
	return -errno ?: -ENODATA;
}

static long kill_reader(void)
{
	return cut_short(block);
}

static long kill_writer(void)
{
	return cut_short(below(2) ? edit_filter : switch_mode);
}

static long hotplug(void)
{
	subject = "/sys/devices/system/cpu/cpu1/online";
	/* EBUSY is expected, since CPU hotplug is disabled while the rings are resized. */
	return one_cpu ? 0 : ignore_error(put(subject, 0, below(3) ? "1\n" : "0\n"), EBUSY);
}

/*
 * Kprobes holds a reference to a module for a moment while it attaches, so try again on EAGAIN. A
 * reference that is still held after a minute has leaked.
 */
static long unload_when_free(void)
{
	time_t end = time(NULL) + 60;
	long result;

	while ((result = unload_module(subject)) == -EAGAIN && time(NULL) < end)
		usleep(10000);
	return result;
}

static long load_or_unload(void)
{
	bool fail = !below(3);
	int result;

	subject = below(2) ? "modload_one" : "modload_two";
	result = load_module(subject, fail ? "fail=1" : "");
	if (result == -EEXIST)
		return unload_when_free();
	return fail ? ignore_error(result, ENODEV) : result;
}

static long call(void)
{
	static const char *const commands[] = {
		"leaf 50 3", "chain 1", "args 1", "recurse 70", "spin 200", "tail", "interrupted 1",
		"exit 1", "release", "softirq leaf 5", "hardirq chain 2", "worker leaf 20",
		"noirq chain 3", "nobh recurse 5", "nopreempt leaf 5 30", "abi", "dig 20",
	};

	subject = PICK(commands);
	return put(FIXTURE, 0, subject);
}

static long provoke_bug(void)
{
	subject = below(2) ? "corrupt 1" : "fail 1";
	return below(8) ? 0 : put(BUGS, 0, subject);
}

static long sleep_in_call(void)
{
	return put(FIXTURE, 0, below(2) ? "hold 1" : "recurse 50 1");
}

static long kill_sleeper(void)
{
	return cut_short(sleep_in_call);
}

static const struct role {
	const char *name;
	unsigned int pause_us;	/* the longest pause; it lets the slow roles run too */
	operation_fn operations[MAX_OPERATIONS + 1];
} roles[] = {
	{ "rules", 1000, { edit_filter, edit_filter, edit_roots, edit_notrace, switch_mode } },
	{ "triggers", 1000, { edit_triggers, edit_tasks, edit_filter, kill_writer } },
	{ "switches", 10000, { switch_option, switch_tracing, set_limit, clear, mark } },
	{ "sizes", 200000, { resize, edit_tasks, switch_tracing } },
	/* The roles from FIRST_KEEPING_ROLE on change no setting. */
	{ "readers", 10000, { read_some, read_some, poll_and_consume } },
	{ "killers", 20000, { kill_reader, kill_sleeper, read_some } },
	{ "modules", 50000, { load_or_unload } },
	{ "cpus", 500000, { hotplug } },
	{ "calls", 4000, { call, call, call, provoke_bug } },
};

static void run_role(struct role role, time_t end)
{
	unsigned int count = 0, done = 0;

	while (role.operations[count])
		count++;
	for (; done < count || time(NULL) < end; done++) {
		unsigned int next = done % count, other = next + below(count - next);
		operation_fn operation = role.operations[other];
		long result;

		role.operations[other] = role.operations[next];
		role.operations[next] = operation;
		subject = "a child";
		result = operation();
		if (result < 0)
			errx(1, "%s, operation %u, on %s: %s", role.name, done, subject, strerror(-result));
		usleep(below(role.pause_us));
	}
	printf("%s: %u operations\n", role.name, done);
	exit(0);
}

int main(int argc, char **argv)
{
	bool keep = argc == 4 && !strcmp(argv[3], "keep");
	int status, failed = 0;
	pid_t child;
	time_t end;

	if (argc != 3 && !keep)
		errx(2, "usage: torture-controls SEED SECONDS [keep]");
	one_cpu = access(KFT "per_cpu/cpu1", F_OK);
	end = time(NULL) + atol(argv[2]);
	for (size_t i = keep ? FIRST_KEEPING_ROLE : 0; i < ARRAY_SIZE(roles); i++) {
		srand48(strtoul(argv[1], NULL, 10) * ARRAY_SIZE(roles) + i);
		child = fork();
		if (child < 0)
			err(1, "fork");
		if (!child)
			run_role(roles[i], end);
	}
	while ((child = waitpid(-1, &status, WUNTRACED)) > 0) {
		/* A trigger with the option "stop" has stopped this process. */
		if (WIFSTOPPED(status))
			kill(child, SIGCONT);
		else if (status)
			failed = 1;
		if (WIFSIGNALED(status))
			warnx("a process died of signal %d", WTERMSIG(status));
	}
	return failed;
}
