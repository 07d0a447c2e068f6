// SPDX-License-Identifier: GPL-2.0
/* One function for each line that "kftrace doctor" prints. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/module.h"
#include "control/system.h"
#include "debuginfo/btf.h"
#include "diagnose/checks.h"
#include "kmod/lib/pattern.h"

/* Few kernels have /proc/config.gz, so we detect each feature by a symbol that comes with it. */
enum feature {
	HAS_ORC, HAS_FRAME_WALK, HAS_FPROBE, HAS_KRETPROBE, HAS_KRETPROBE_UNWIND,
	HAS_RETHOOK_UNWIND, HAS_FPROBE_ON_FGRAPH, HAS_FILTER_BATCH, HAS_MODULE_BTF, NR_FEATURES
};

static const char *const feature_symbols[NR_FEATURES] = {
	[HAS_ORC] = "unwind_module_init",
	[HAS_FRAME_WALK] = "update_stack_state",
	/* This symbol came with the first fprobe that the module can use. */
	[HAS_FPROBE] = "fprobe_is_registered",
	[HAS_KRETPROBE] = "pre_handler_kretprobe",
	[HAS_KRETPROBE_UNWIND] = "kretprobe_find_ret_addr",
	[HAS_RETHOOK_UNWIND] = "rethook_find_ret_addr",
	[HAS_FPROBE_ON_FGRAPH] = "fprobe_return",
	[HAS_FILTER_BATCH] = "ftrace_set_filter_ips",
	[HAS_MODULE_BTF] = "btf_module_notify",
};

struct metadata {
	struct utsname machine;
	bool symbols_read;
	bool has[NR_FEATURES];
	bool loaded;
	bool installed;
	char *file;		/* module_file() */
	bool file_exists;
};

__printf(4, 5)
static void note(struct finding *finding, enum verdict verdict, const char *cure,
		 const char *format, ...)
{
	va_list args;

	finding->verdict = verdict;
	snprintf(finding->cure, sizeof(finding->cure), "%s", cure);
	va_start(args, format);
	vsnprintf(finding->detail, sizeof(finding->detail), format, args);
	va_end(args);
}

#define ok(finding, ...)	note(finding, VERDICT_OK, "", __VA_ARGS__)
#define warn(finding, ...)	note(finding, VERDICT_WARN, __VA_ARGS__)
#define fail(finding, ...)	note(finding, VERDICT_FAIL, __VA_ARGS__)

static void check_kernel(const struct metadata *metadata, struct finding *finding)
{
	const char *arch = metadata->machine.machine, *release = metadata->machine.release;

	if (strcmp(arch, "x86_64") && strcmp(arch, "aarch64"))
		fail(finding, "use an x86-64 or arm64 machine", "%s is not supported", arch);
	else if (strverscmp(release, "5.10") < 0)
		warn(finding, "use Linux 5.10 or later", "%s is older than any tested", release);
	else
		ok(finding, "%s on %s", release, arch);
}

static void check_root(const struct metadata *metadata, struct finding *finding)
{
	if (geteuid())
		fail(finding, "run kftrace with sudo", "not root, and only root may trace");
	else
		ok(finding, "running as root");
}

static void check_lockdown(const struct metadata *metadata, struct finding *finding)
{
	const char *mode = system_lockdown();

	if (mode)
		fail(finding, LIFT_LOCKDOWN, "%s mode closes debugfs", mode);
	else if (access("/sys/kernel/security", F_OK) || !access("/sys/kernel/security/lsm", F_OK))
		ok(finding, "off");
	else
		warn(finding, "mount -t securityfs none /sys/kernel/security",
		     "unknown, since securityfs is not mounted");
}

static void check_debugfs(const struct metadata *metadata, struct finding *finding)
{
	if (system_debugfs())
		ok(finding, "mounted at %s", shown(system_debugfs()));
	else if (file_contains("/proc/filesystems", "debugfs"))
		fail(finding, MOUNT_DEBUGFS, "not mounted");
	else
		fail(finding, "boot a kernel with CONFIG_DEBUG_FS, with debugfs=on",
		     "not in this kernel, or switched off");
}

static void check_tracefs(const struct metadata *metadata, struct finding *finding)
{
	if (system_tracefs())
		ok(finding, "mounted at %s", shown(system_tracefs()));
	else
		warn(finding, MOUNT_TRACEFS, "not mounted, and 'kftrace list' needs it");
}

static void check_ftrace(const struct metadata *metadata, struct finding *finding)
{
	int enabled = system_ftrace_enabled();

	if (enabled < 0)
		fail(finding, "boot a kernel with CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE",
		     "this kernel has no function tracer");
	else if (!enabled)
		fail(finding, ENABLE_FTRACE, "ftrace_enabled=0 switches function tracing off");
	else
		ok(finding, "enabled");
}

static void check_module(const struct metadata *metadata, struct finding *finding)
{
	if (metadata->loaded)
		ok(finding, "loaded");
	else if (access("/proc/modules", F_OK))
		fail(finding, "boot a kernel with CONFIG_MODULES", "this kernel loads no modules");
	else if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
		fail(finding, "reboot, and load kftrace before that is set",
		     "modules_disabled=1 forbids loading it");
	else if (metadata->file && !metadata->file_exists)
		fail(finding, "set KFTRACE_MODULE to the path of kftrace.ko",
		     "%s does not exist", shown(metadata->file));
	else if (!metadata->file && !metadata->installed)
		fail(finding, "build it with 'make', or set KFTRACE_MODULE to its path",
		     "kftrace.ko is not loaded, installed or near this program");
	else if (file_contains("/sys/module/module/parameters/sig_enforce", "Y"))
		warn(finding, "sign kftrace.ko with a key that the kernel trusts",
		     "not loaded, and this kernel takes only signed modules");
	else
		ok(finding, "not loaded; 'kftrace start' will %s %s",
		   metadata->file ? "load" : "use", metadata->file ? shown(metadata->file) : "modprobe");
}

static void check_headers(const struct metadata *metadata, struct finding *finding)
{
	const char *release = metadata->machine.release;
	char *makefile = xasprintf("/lib/modules/%s/build/Makefile", release);
	char *cure = xasprintf("apt install linux-headers-%s, or your system's kernel-devel",
			       release);

	if (!access(makefile, F_OK))
		ok(finding, "in /lib/modules/%s/build", release);
	else if (metadata->loaded || metadata->installed || metadata->file_exists)
		warn(finding, cure, "missing; needed only to build the module again");
	else
		fail(finding, cure, "missing, and the module cannot be built without them");
	free(cure);
	free(makefile);
}

static void check_unwinder(const struct metadata *metadata, struct finding *finding)
{
	if (metadata->has[HAS_ORC])
		ok(finding, "ORC");
	else if (metadata->has[HAS_FRAME_WALK] || !strcmp(metadata->machine.machine, "aarch64"))
		ok(finding, "frame pointers");
	else
		warn(finding, "for sure stacks, use CONFIG_UNWINDER_ORC or _FRAME_POINTER",
		     "/proc/kallsyms shows neither ORC nor frame pointers");
}

static void check_returns(const struct metadata *metadata, struct finding *finding)
{
	if (metadata->has[HAS_FPROBE])
		ok(finding, "the kernel has fprobe");
	else if (metadata->has[HAS_KRETPROBE])
		ok(finding, "the kernel has kretprobes, but not the faster fprobe");
	else
		warn(finding, "boot a kernel with CONFIG_FPROBE or CONFIG_KRETPROBES", "%s",
		     metadata->symbols_read ? "the kernel cannot hook returns" :
					   "unknown, since /proc/kallsyms cannot be read");
}

static void check_oops(const struct metadata *metadata, struct finding *finding)
{
	/* An oops on x86-64 prints raw stack words, and only fgraph's hooks are undone in it. */
	bool recovers = !strcmp(metadata->machine.machine, "x86_64") ? metadata->has[HAS_FPROBE_ON_FGRAPH] :
			metadata->has[HAS_KRETPROBE_UNWIND] || metadata->has[HAS_RETHOOK_UNWIND];

	if ((metadata->has[HAS_KRETPROBE] || metadata->has[HAS_FPROBE]) && !recovers)
		warn(finding, "use --trigger oops, whose stack is whole",
		     "the kernel's own backtraces lose the callers of a call in a graph");
	else
		ok(finding, "the kernel's own backtraces see through return hooks");
}

static void check_attach(const struct metadata *metadata, struct finding *finding)
{
	if (metadata->has[HAS_FILTER_BATCH])
		ok(finding, "ftrace takes many functions at once");
	else
		warn(finding, "trace a module rather than '*', or use Linux 5.18 or later",
		     "ftrace takes one function at a time, so attaching to many is slow");
}

static void check_module_btf(const struct metadata *metadata, struct finding *finding)
{
	if (metadata->has[HAS_MODULE_BTF])
		ok(finding, "modules can describe their types");
	else
		warn(finding, "give --debuginfo, or boot a kernel with CONFIG_DEBUG_INFO_BTF_MODULES",
		     "no module describes its types");
}

static void check_btf(const struct metadata *metadata, struct finding *finding)
{
	struct btf_fault fault;
	struct btf_unit *unit = btf_unit_open(KFT_KERNEL_NAME, NULL, &fault);

	if (fault.cure)
		warn(finding, fault.cure, "%s", fault.text);
	else if (!unit)
		warn(finding, "boot a kernel with CONFIG_DEBUG_INFO_BTF",
		     "the kernel does not describe its types");
	else
		ok(finding, "the kernel describes its types");
	btf_unit_free(unit);
}

static const struct {
	const char *name;
	void (*run)(const struct metadata *metadata, struct finding *finding);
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
};

size_t diagnose(struct finding **findings)
{
	struct metadata metadata = { .loaded = module_is_loaded(), .file = module_file() };
	size_t i;

	uname(&metadata.machine);
	metadata.symbols_read = !system_find_symbols(feature_symbols, metadata.has, NR_FEATURES);
	metadata.file_exists = metadata.file && !access(metadata.file, F_OK);
	metadata.installed = !metadata.loaded && !metadata.file && module_is_installed();

	*findings = xcalloc(ARRAY_SIZE(checks), sizeof(**findings));
	for (i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding *finding = &(*findings)[i];

		finding->check = checks[i].name;
		if (checks[i].needs_symbols && !metadata.symbols_read)
			warn(finding, "mount /proc, on a kernel with CONFIG_KALLSYMS",
			     "unknown, since /proc/kallsyms cannot be read");
		else
			checks[i].run(&metadata, finding);
	}
	free(metadata.file);
	return ARRAY_SIZE(checks);
}
