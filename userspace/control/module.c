// SPDX-License-Identifier: GPL-2.0
/* Finds kftrace.ko and kftrace_stub.ko, and loads them with finit_module() or modprobe. */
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

#define STUB	"kftrace_stub"

bool module_is_loaded(void)
{
	return !access("/sys/module/kftrace/initstate", F_OK);
}

bool stub_is_loaded(void)
{
	return !access("/sys/module/" STUB "/initstate", F_OK);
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

/* The stub in the directory of @module, if there is one, for the caller to free. */
static char *stub_beside(const char *module)
{
	char *copy __free(free) = xstrdup(module);
	char *path = xasprintf("%s/" STUB ".ko", dirname(copy));

	if (!access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

/* The owner of @module is trusted too, since that file has been chosen to be loaded. */
static bool stub_is_trusted(const char *stub, const char *module)
{
	struct stat other;

	return (!stat(module, &other) && trusted(stub, &other)) ||
	       (!stat("/proc/self/exe", &other) && trusted(stub, &other));
}

static char *stub_file(void)
{
	char *module __free(free) = module_file();
	char *stub = module ? stub_beside(module) : NULL;

	if (!stub || stub_is_trusted(stub, module))
		return stub;
	free(stub);
	return NULL;
}

static bool run_modprobe(char *flags, char *name)
{
	char *const argv[] = { "modprobe", flags, name, NULL };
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
	return run_modprobe("-qn", "kftrace");
}

bool stub_is_available(void)
{
	char *path __free(free) = stub_file();

	return path || run_modprobe("-qn", STUB);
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

/* Closes @fd. Returns 0 if the module is loaded, even by someone else, and otherwise an errno. */
static int insert(int fd)
{
	int err = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;

	close(fd);
	return err == EEXIST ? 0 : err;
}

static int insert_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? errno : insert(fd);
}

static void load_stub_beside(const char *module)
{
	char *path __free(free) = stub_is_loaded() ? NULL : stub_beside(module);
	const char *why = "it belongs to another user";
	int err;

	if (!path)
		return;
	if (stub_is_trusted(path, module)) {
		err = insert_path(path);
		if (!err)
			return;
		why = strerror(err);
	}
	complain("cannot load %s: %s" MORE "going on without it, so returns will cost more",
		 shown(path), why);
}

static int load_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return complain("cannot open the module %s: %s" MORE
				"set KFTRACE_MODULE to the path of kftrace.ko",
				shown(path), strerror(errno));
	err = insert(fd);
	if (err)
		return complain("cannot load %s: %s" MORE "%s", shown(path), strerror(err),
				load_advice(err));
	if (!module_is_loaded())
		return complain("%s loaded, but is another module" MORE
				"remove it with rmmod, and set KFTRACE_MODULE to kftrace.ko",
				shown(path));
	load_stub_beside(path);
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
	if (!run_modprobe("--", "kftrace"))
		return complain("modprobe could not load kftrace" MORE "try: kftrace doctor");
	return 0;
}

void stub_load_quietly(void)
{
	char *path __free(free) = NULL;

	if (stub_is_loaded())
		return;
	path = stub_file();
	if (path)
		insert_path(path);
	else
		run_modprobe("-q", STUB);
}

void module_unload(void)
{
	/* The stub stays if a task is still inside a wrapped call. */
	if (!syscall(SYS_delete_module, "kftrace", O_NONBLOCK))
		syscall(SYS_delete_module, STUB, O_NONBLOCK);
}
