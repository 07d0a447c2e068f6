// SPDX-License-Identifier: GPL-2.0
/* One function for each line that "kftrace doctor" prints. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "control/module.h"
#include "control/system.h"
#include "debuginfo/btf.h"
#include "diagnose/checks.h"
#include "diagnose/follow.h"
#include "rules/link.h"
#include "trace/metadata.h"

/* Few kernels have /proc/config.gz, so we detect each feature by a symbol that comes with it. */
enum feature {
	HAS_ORC, HAS_FRAME_WALK, HAS_KRETPROBE, HAS_KRETPROBE_UNWIND, HAS_RETHOOK_UNWIND,
	HAS_FILTER_BATCH, HAS_MODULE_BTF, HAS_CALL_OPS, NR_FEATURES
};

static const char *const feature_symbols[NR_FEATURES] = {
	[HAS_ORC] = "unwind_module_init",
	[HAS_FRAME_WALK] = "update_stack_state",
	[HAS_KRETPROBE] = "pre_handler_kretprobe",
	[HAS_KRETPROBE_UNWIND] = "kretprobe_find_ret_addr",
	[HAS_RETHOOK_UNWIND] = "rethook_find_ret_addr",
	[HAS_FILTER_BATCH] = "ftrace_set_filter_ips",
	[HAS_MODULE_BTF] = "btf_module_notify",
	[HAS_CALL_OPS] = "ftrace_ops_nop_func",
};

enum wrapping {
	WRAPPING_ON,
	WRAPPING_READY,		/* the stub is at hand, but the module cannot be asked */
	WRAPPING_OFF,		/* by options/wrap */
	WRAPPING_NO_STUB,
	WRAPPING_IMPOSSIBLE,	/* on this kernel */
};

struct host {
	struct utsname machine;
	bool symbols_read;
	bool has[NR_FEATURES];
	bool loaded;
	enum wrapping wrapping;
	bool installed;
	char *file;		/* module_file() */
	bool file_exists;
};

__printf(4, 5)
static void note(struct check_result *result, enum check_status status, const char *advice,
		 const char *format, ...)
{
	va_list args;

	result->status = status;
	snprintf(result->advice, sizeof(result->advice), "%s", advice);
	va_start(args, format);
	vsnprintf(result->detail, sizeof(result->detail), format, args);
	va_end(args);
}

#define ok(result, ...)	note(result, CHECK_OK, "", __VA_ARGS__)
#define warn(result, ...)	note(result, CHECK_WARN, __VA_ARGS__)
#define fail(result, ...)	note(result, CHECK_FAIL, __VA_ARGS__)

static void check_kernel(const struct host *host, struct check_result *result)
{
	const char *arch = host->machine.machine, *release = host->machine.release;

	if (strcmp(arch, "x86_64") && strcmp(arch, "aarch64"))
		fail(result, "use an x86-64 or arm64 machine", "%s is not supported", arch);
	else if (strverscmp(release, "5.10") < 0)
		warn(result, "use Linux 5.10 or later", "%s is older than any tested", release);
	else
		ok(result, "%s on %s", release, arch);
}

static void check_root(const struct host *host, struct check_result *result)
{
	if (geteuid())
		fail(result, "run kftrace with sudo", "not root, and only root may trace");
	else
		ok(result, "running as root");
}

static void check_lockdown(const struct host *host, struct check_result *result)
{
	const char *mode = system_lockdown();

	if (mode)
		fail(result, LIFT_LOCKDOWN, "%s mode closes debugfs", mode);
	else if (access("/sys/kernel/security", F_OK) || !access("/sys/kernel/security/lsm", F_OK))
		ok(result, "off");
	else
		warn(result, "mount -t securityfs none /sys/kernel/security",
		     "unknown, since securityfs is not mounted");
}

static void check_debugfs(const struct host *host, struct check_result *result)
{
	if (system_debugfs())
		ok(result, "mounted at %s", shown(system_debugfs()));
	else if (file_contains("/proc/filesystems", "debugfs"))
		fail(result, MOUNT_DEBUGFS, "not mounted");
	else
		fail(result, "boot a kernel with CONFIG_DEBUG_FS, with debugfs=on",
		     "not in this kernel, or switched off");
}

static void check_tracefs(const struct host *host, struct check_result *result)
{
	if (system_tracefs())
		ok(result, "mounted at %s", shown(system_tracefs()));
	else
		warn(result, MOUNT_TRACEFS, "not mounted, and 'kftrace list' needs it");
}

static void check_ftrace(const struct host *host, struct check_result *result)
{
	int enabled = system_ftrace_enabled();

	if (enabled < 0)
		fail(result, "boot a kernel with CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE",
		     "this kernel has no function tracer");
	else if (!enabled)
		fail(result, ENABLE_FTRACE, "ftrace_enabled=0 switches function tracing off");
	else
		ok(result, "enabled");
}

static void check_module(const struct host *host, struct check_result *result)
{
	if (host->loaded)
		ok(result, "loaded");
	else if (access("/proc/modules", F_OK))
		fail(result, "boot a kernel with CONFIG_MODULES", "this kernel loads no modules");
	else if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
		fail(result, "reboot, and load kftrace before that is set",
		     "modules_disabled=1 forbids loading it");
	else if (host->file && !host->file_exists)
		fail(result, "set KFTRACE_MODULE to the path of kftrace.ko",
		     "%s does not exist", shown(host->file));
	else if (!host->file && !host->installed)
		fail(result, "build it with 'make', or set KFTRACE_MODULE to its path",
		     "kftrace.ko is not loaded, installed or near this program");
	else if (file_contains("/sys/module/module/parameters/sig_enforce", "Y"))
		warn(result, "sign kftrace.ko with a key that the kernel trusts",
		     "not loaded, and this kernel takes only signed modules");
	else
		ok(result, "not loaded; 'kftrace start' will %s %s",
		   host->file ? "load" : "use", host->file ? shown(host->file) : "modprobe");
}

static void check_headers(const struct host *host, struct check_result *result)
{
	const char *release = host->machine.release;

	char *makefile __free(free) = xasprintf("/lib/modules/%s/build/Makefile", release);
	char *advice __free(free) =
		xasprintf("apt install linux-headers-%s, or your system's kernel-devel", release);

	if (!access(makefile, F_OK))
		ok(result, "in /lib/modules/%s/build", release);
	else if (host->loaded || host->installed || host->file_exists)
		warn(result, advice, "missing; needed only to build the module again");
	else
		fail(result, advice, "missing, and the module cannot be built without them");
}

static void check_unwinder(const struct host *host, struct check_result *result)
{
	if (host->has[HAS_ORC])
		ok(result, "ORC");
	else if (host->has[HAS_FRAME_WALK] || !strcmp(host->machine.machine, "aarch64"))
		ok(result, "frame pointers");
	else
		warn(result, "for sure stacks, use CONFIG_UNWINDER_ORC or _FRAME_POINTER",
		     "/proc/kallsyms shows neither ORC nor frame pointers");
}

static void check_returns(const struct host *host, struct check_result *result)
{
	const char *effect = host->has[HAS_KRETPROBE] || !host->symbols_read ?
			     "returns use the slower kretprobe" : "no return can be seen";

	switch (host->wrapping) {
	case WRAPPING_ON:
		ok(result, "calls are wrapped");
		break;
	case WRAPPING_READY:
		ok(result, "kftrace_stub.ko is there to wrap calls");
		break;
	case WRAPPING_OFF:
		warn(result, "start a trace without --no-wrap, or run: kftrace reset",
		     "options/wrap is 0, so %s", effect);
		break;
	case WRAPPING_NO_STUB:
		warn(result, "build it with 'make', and keep it beside kftrace.ko",
		     "kftrace_stub.ko is missing, so %s", effect);
		break;
	case WRAPPING_IMPOSSIBLE:
		warn(result, "use a kernel on which kernels.md says that calls are wrapped",
		     "this kernel does not let calls be wrapped, so %s", effect);
	}
}

static void check_oops(const struct host *host, struct check_result *result)
{
	/* An oops on x86-64 prints raw stack words, and does not undo a kretprobe in them. */
	bool recovers = strcmp(host->machine.machine, "x86_64") &&
			(host->has[HAS_KRETPROBE_UNWIND] || host->has[HAS_RETHOOK_UNWIND]);

	if (recovers || !host->has[HAS_KRETPROBE])
		ok(result, "the kernel's own backtraces show the callers of every traced call");
	else if (host->wrapping == WRAPPING_ON || host->wrapping == WRAPPING_READY)
		ok(result, "the kernel's own backtraces lose only the callers of unwrapped calls");
	else
		warn(result, "use --trigger oops, whose stack is whole",
		     "the kernel's own backtraces lose the callers of a call that is not wrapped");
}

static void check_attach(const struct host *host, struct check_result *result)
{
	if (host->has[HAS_FILTER_BATCH])
		ok(result, "ftrace takes many functions at once");
	else
		warn(result, "trace fewer functions, or use Linux 5.18 or later",
		     "ftrace takes one function at a time, so attaching to many is slow");
}

static void check_module_btf(const struct host *host, struct check_result *result)
{
	if (host->has[HAS_MODULE_BTF])
		ok(result, "modules can describe their types");
	else
		warn(result, "give --debuginfo, or boot a kernel with CONFIG_DEBUG_INFO_BTF_MODULES",
		     "no module describes its types");
}

static void check_btf(const struct host *host, struct check_result *result)
{
	struct btf_error error;
	struct btf_reader *reader = btf_reader_open(KFT_KERNEL_NAME, NULL, &error);

	if (error.advice)
		warn(result, error.advice, "%s", error.text);
	else if (!reader)
		warn(result, "boot a kernel with CONFIG_DEBUG_INFO_BTF",
		     "the kernel does not describe its types");
	else
		ok(result, "the kernel describes its types");
	btf_reader_free(reader);
}

/* Returns the text of one of the module's files, or NULL. Only root can read them. */
static char *read_if_allowed(const char *name)
{
	char *path __free(free) = system_debugfs() ? control_path(name) : NULL, *text = NULL;

	if (path)
		file_read(path, &text);
	return text;
}

static void check_follow(const struct host *host, struct check_result *result)
{
	char *handoffs __free(free) = read_if_allowed("handoffs");
	char *never __free(free) = follow_mechanisms(handoffs ?: "", "no");
	char *by_callback __free(free) = follow_mechanisms(handoffs ?: "", "callback");

	if (!handoffs && host->loaded && !geteuid() && system_debugfs())
		warn(result, "rmmod kftrace", "the loaded module is too old for --follow");
	else if (!handoffs)
		ok(result, "only the loaded module can tell root which hand-offs it follows");
	else if (*never)
		warn(result, "join the two functions of such a hand-off with --link",
		     "this kernel's %s cannot be followed%s%s", never,
		     *by_callback ? "; these need their callback traced: " : "", by_callback);
	else
		ok(result, "every kind of hand-off is followed%s%s",
		   *by_callback ? "; these need their callback traced: " : "", by_callback);
}

static void check_links(const struct host *host, struct check_result *result)
{
	bool can_look = !geteuid() && system_tracefs() && system_ftrace_enabled() >= 0 &&
			!system_lockdown();
	char *missing __free(free) = can_look ? follow_missing_links() : NULL;

	if (!can_look)
		ok(result, "only root can look their functions up, in tracefs");
	else if (!missing)
		warn(result, "correct " LINKS_OF_SYSTEM, "they cannot be read, so --follow will fail");
	else if (*missing)
		warn(result, "if it has them by other names, link those in " LINKS_OF_SYSTEM,
		     "--follow leaves out %s, whose functions this kernel lacks", missing);
	else
		ok(result, "each link of --follow has its functions, or waits for their module");
}

static const struct {
	const char *name;
	void (*run)(const struct host *host, struct check_result *result);
	bool needs_symbols;
} checks[] = {
	{ "kernel", check_kernel, false },
	{ "root", check_root, false },
	{ "lockdown", check_lockdown, false },
	{ "debugfs", check_debugfs, false },
	{ "tracefs", check_tracefs, false },
	{ "ftrace", check_ftrace, false },
	{ "module", check_module, false },
	{ "headers", check_headers, false },
	{ "unwinder", check_unwinder, false },
	{ "returns", check_returns, false },
	{ "oops", check_oops, true },
	{ "attach", check_attach, true },
	{ "btf", check_btf, false },
	{ "mod-btf", check_module_btf, true },
	{ "follow", check_follow, false },
	{ "links", check_links, false },
};

static enum wrapping find_wrapping(const struct host *host)
{
	char *option __free(free) = read_if_allowed("options/wrap");
	char *stats __free(free) = read_if_allowed("stats");

	if (stats_number(stats, "wrapping"))
		return WRAPPING_ON;
	if (!strcmp(host->machine.machine, "aarch64") && host->symbols_read &&
	    !host->has[HAS_CALL_OPS])
		return WRAPPING_IMPOSSIBLE;
	if (option && *option == '0')
		return WRAPPING_OFF;
	if (stub_is_loaded())
		return stats ? WRAPPING_IMPOSSIBLE : WRAPPING_READY;
	return stub_is_available() ? WRAPPING_READY : WRAPPING_NO_STUB;
}

size_t checks_run(struct check_result **results)
{
	struct host host = { .loaded = module_is_loaded(), .file = module_file() };
	size_t i;

	uname(&host.machine);
	host.symbols_read = !system_find_symbols(feature_symbols, host.has, NR_FEATURES);
	host.wrapping = find_wrapping(&host);
	host.file_exists = host.file && !access(host.file, F_OK);
	host.installed = !host.loaded && !host.file && module_is_installed();

	*results = xcalloc(ARRAY_SIZE(checks), sizeof(**results));
	for (i = 0; i < ARRAY_SIZE(checks); i++) {
		struct check_result *result = &(*results)[i];

		result->check = checks[i].name;
		if (checks[i].needs_symbols && !host.symbols_read)
			warn(result, "mount /proc, on a kernel with CONFIG_KALLSYMS",
			     "unknown, since /proc/kallsyms cannot be read");
		else
			checks[i].run(&host, result);
	}
	free(host.file);
	return ARRAY_SIZE(checks);
}
