// SPDX-License-Identifier: GPL-2.0
/* Finds kftrace.ko, and loads it with finit_module() or modprobe. */
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/module.h"

bool module_is_loaded(void)
{
	return !access("/sys/module/kftrace/initstate", F_OK);
}

/* Whether root or the program's owner owns @path. In /tmp, anyone could plant a module. */
static bool trusted(const char *path, const struct stat *program)
{
	struct stat file;

	return !stat(path, &file) && (!file.st_uid || file.st_uid == program->st_uid);
}

static char *file_near_program(void)
{
	char *self __free(free) = realpath("/proc/self/exe", NULL), *path = NULL;
	static const char *const candidates[] = { "kftrace.ko", "../kftrace.ko" };
	struct stat program;
	size_t i;

	if (self && !stat(self, &program)) {
		const char *directory = dirname(self);

		for (i = 0; i < ARRAY_SIZE(candidates) && !path; i++) {
			char *candidate __free(free) = xasprintf("%s/%s", directory, candidates[i]);

			if (trusted(candidate, &program))
				path = realpath(candidate, NULL);
		}
	}
	return path;
}

char *module_file(void)
{
	const char *named = getenv("KFTRACE_MODULE");

	return named && *named ? xstrdup(named) : file_near_program();
}

static bool run_modprobe(char *flags)
{
	char *const argv[] = { "modprobe", flags, "kftrace", NULL };
	int status;
	pid_t pid;

	/* An ordinary user's PATH lacks /sbin. */
	if (posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ) &&
	    posix_spawn(&pid, "/sbin/modprobe", NULL, NULL, argv, environ))
		return false;
	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && !status;
}

bool module_is_installed(void)
{
	return run_modprobe("-qn");
}

static const char *load_advice(int err)
{
	switch (err) {
	case ENOENT:
	case ENOEXEC:
	case EINVAL:
		return "build it for this kernel with 'make'; dmesg has the details";
	case EKEYREJECTED:
	case ENOKEY:
		return "this kernel takes only modules signed with a key that it trusts";
	default:
		return "try: kftrace doctor";
	}
}

static int load_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return complain("cannot open the module %s: %s" MORE
				"set KFTRACE_MODULE to the path of kftrace.ko",
				shown(path), strerror(errno));
	err = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	close(fd);
	if (err && err != EEXIST)
		return complain("cannot load %s: %s" MORE "%s", shown(path), strerror(err),
				load_advice(err));
	if (!module_is_loaded())
		return complain("%s loaded, but is another module" MORE
				"remove it with rmmod, and set KFTRACE_MODULE to kftrace.ko",
				shown(path));
	return 0;
}

int module_load(void)
{
	char *path __free(free) = module_file();

	if (path)
		return load_file(path);
	if (!module_is_installed())
		return complain("cannot find kftrace.ko near this program or through modprobe" MORE
				"build it with 'make', or set KFTRACE_MODULE to its path");
	if (!run_modprobe("--"))
		return complain("modprobe could not load kftrace" MORE "try: kftrace doctor");
	return 0;
}

void module_unload(void)
{
	syscall(SYS_delete_module, "kftrace", O_NONBLOCK);
}
