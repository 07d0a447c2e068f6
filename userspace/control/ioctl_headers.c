// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/message.h"
#include "control/ioctl_headers.h"
#include "trace/ioctls.h"

#define MODULE_MARK	":mod:"
#define NOT_FOUND	127	/* the shell's status for a missing program */
#define LINES_SHOWN	6	/* of the compiler's messages */

/* The Makefile makes the file SYSTEM_IOCTLS. */
asm(".pushsection .rodata\n"
	"system_ioctls:\n"
	".incbin \"" SYSTEM_IOCTLS "\"\n"
	".byte 0\n"
	"ioctl_names_script:\n"
	".incbin \"tools/ioctl-names\"\n"
	".byte 0\n"
	".globl system_ioctls, ioctl_names_script\n"
	".popsection");

/* Runs @argv with its output and its messages in @fds. Returns its status, or a negative errno. */
static int run(const char *const *argv, const int fds[2])
{
	posix_spawn_file_actions_t actions;
	int err, status;
	pid_t pid;

	/* If this signal is ignored, no child can be waited for. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fds[0], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fds[1], STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	err = posix_spawn(&pid, "/bin/sh", &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err)
		return -err;
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return -errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
}

static char *read_and_close(int fd)
{
	char *text = NULL;

	if (fd >= 0 && !lseek(fd, 0, SEEK_SET))
		read_all(fd, &text);
	if (fd >= 0)
		close(fd);
	return text;
}

static void explain(const char *path, int status, char *messages)
{
	struct bytes lines __cleanup(bytes_free) = { 0 };
	const char *advice = status == NOT_FOUND ?
		"set CC, or give a list from another machine: kftrace ioctls --header FILE >LIST" :
		"it must compile in a user's program; name the directories that it needs with -I";

	for (int count = 0; messages && *messages && count < LINES_SHOWN;) {
		char *line = strsep(&messages, "\n");

		if (strstr(line, "kftrace-probe.c"))
			continue;
		bytes_printf(&lines, MORE "%s", printable(line));
		count++;
	}
	complain("--header %s: %s%s" MORE "%s", shown(path),
		 status == NOT_FOUND ? "reading a header needs a C compiler" : "it does not compile",
		 lines.size ? (const char *)lines.data : "", advice);
}

static char *compile(const char *path, const struct strings *directories)
{
	char *whole __free(free) = realpath(path, NULL), *messages __free(free) = NULL, *names;
	int fds[2] = { memfd_create("names", MFD_CLOEXEC), memfd_create("messages", MFD_CLOEXEC) };
	const char **argv, **arg;
	int status;

	argv = xcalloc(2 * directories->count + 6, sizeof(*argv));
	arg = argv;
	*arg++ = "sh";
	*arg++ = "-c";
	*arg++ = ioctl_names_script;
	*arg++ = "sh";
	*arg++ = whole;
	for (size_t i = 0; i < directories->count; i++) {
		*arg++ = "-I";
		*arg++ = directories->all[i];
	}
	if (fds[0] < 0 || fds[1] < 0)
		status = -EMFILE;
	else
		status = whole && !strpbrk(whole, "\"\n") ? run(argv, fds) : -EINVAL;
	free(argv);
	names = read_and_close(fds[0]);
	messages = read_and_close(fds[1]);
	if (!status && names)
		return names;
	if (status > 0)
		explain(path, status, messages);
	else
		complain("--header %s: cannot give it to the compiler: %s", shown(path),
			 strerror(-status ?: EIO));
	free(names);
	return NULL;
}

/* No C file begins with a digit, so such a file is a list that "kftrace ioctls" printed. */
static char *read_names(const char *path, const struct strings *directories)
{
	char *text __free(free) = NULL;
	int err = file_read(path, &text);

	if (err) {
		complain("--header %s: %s", shown(path), strerror(-err));
		return NULL;
	}
	unify_lines(text);
	if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2)) {
		complain("--header %s: it is in UTF-16; save it as UTF-8", shown(path));
		return NULL;
	}
	if (isdigit((u8)text[strspn(text, " \t\n")]))
		return xstrdup(text);
	return compile(path, directories);
}

static int add_names(struct bytes *all, const char *path, const char *names, const char *module)
{
	struct ioctls parsed __cleanup(ioctls_free) = { 0 };
	size_t bad_line = ioctls_add(&parsed, names, true);

	if (bad_line)
		return complain("--header %s: line %zu of the list is not 'NUMBER NAME [MODULE]'",
				shown(path), bad_line);
	if (!parsed.by_number.count)
		return complain("--header %s: it defines no macro that looks like an ioctl command"
				MORE "name the header that does, or a list with lines such as '7 MY_RESET'",
				shown(path));
	for (size_t i = 0; i < parsed.by_number.size; i++) {
		const struct ioctl_name *name = parsed.by_number.slots[i].value;

		for (; name; name = name->next)
			bytes_printf(all, "0x%08x %s%s%s\n", name->number, name->name,
				     module || name->module ? " " : "", module ?: name->module ?: "");
	}
	return 0;
}

/* Cuts ":mod:MODULE" off @path, and returns MODULE as the kernel spells it, or NULL. */
static char *cut_module(char *path)
{
	char *module = strstr(path, MODULE_MARK);

	if (!module)
		return NULL;
	*module = '\0';
	module += strlen(MODULE_MARK);
	for (char *dash = module; (dash = strchr(dash, '-'));)
		*dash = '_';
	return module;
}

static int add_file(struct bytes *all, const char *option, const struct strings *directories)
{
	char *names __free(free) = NULL;
	char *path __free(free) = xstrdup(option);
	char *module = cut_module(path);

	if (module && !ioctls_is_module_name(module))
		return complain("--header %s: expected a module's name after '%s'", shown(option),
				MODULE_MARK);
	names = read_names(path, directories);
	return names ? add_names(all, path, names, module) : -1;
}

int ioctl_headers_read(struct ioctl_headers *headers)
{
	struct bytes all = { 0 };
	int err = 0;

	if (headers->directories.count && !headers->files.count)
		return complain("-I names a directory for --header, and there is none");
	for (size_t i = 0; i < headers->files.count && !err; i++)
		err = add_file(&all, headers->files.all[i], &headers->directories);
	headers->names = (char *)all.data;
	return err;
}

void ioctl_headers_free(struct ioctl_headers *headers)
{
	free(headers->files.all);
	free(headers->directories.all);
	free(headers->names);
}
