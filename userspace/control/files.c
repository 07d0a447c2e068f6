// SPDX-License-Identifier: GPL-2.0
/* Reads and writes the module's files, and explains why a write was refused. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "control/module.h"
#include "control/system.h"

int control_allowed(void)
{
	const char *lockdown = system_lockdown();

	if (geteuid())
		return complain("only root may trace the kernel" MORE "run this with sudo");
	if (lockdown)
		return complain("kernel lockdown (%s) closes debugfs" MORE LIFT_LOCKDOWN, lockdown);
	if (!system_debugfs())
		return complain("debugfs is not mounted" MORE "try: " MOUNT_DEBUGFS);
	return 0;
}

int control_can_trace(void)
{
	if (control_allowed())
		return -1;
	if (!system_ftrace_enabled())
		return complain("ftrace_enabled=0 switches function tracing off" MORE
				"try: " ENABLE_FTRACE);
	return 0;
}

int control_ready(void)
{
	if (control_allowed())
		return -1;
	if (!module_is_loaded())
		return complain("the kftrace module is not loaded, so there is no trace" MORE
				"try: kftrace start -l FUNCTION");
	return 0;
}

char *control_path(const char *name)
{
	return xasprintf("%s/kftrace/%s", system_debugfs(), name);
}

bool control_has(const char *name)
{
	char *path __free(free) = control_path(name);

	return !access(path, F_OK);
}

static int file_failed(const char *verb, const char *path, int err)
{
	return complain("cannot %s %s: %s%s", verb, path, strerror(err), err != ENOENT ? "" :
			MORE "the module may be of another version; try: rmmod kftrace");
}

char *control_read(const char *name)
{
	char *path __free(free) = control_path(name), *text;
	int err = file_read(path, &text);

	if (err)
		file_failed("read", path, -err);
	return text;
}

int control_peek(const char *name)
{
	char *text __free(free) = control_read(name);

	return text ? (u8)*text : -1;
}

int control_open(const char *name, int flags)
{
	char *path __free(free) = control_path(name);
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0)
		file_failed("open", path, errno);
	return fd;
}

char *control_ask(int fd, const char *question)
{
	char *answer = NULL;
	int err = write_all(fd, question, strlen(question)) ?: read_all(fd, &answer);

	if (err)
		complain("the module cannot look up '%s': %s", shown(question), strerror(-err));
	return answer;
}

char *error_log_last(const char *log)
{
	const char *entry = log, *next, *file, *why;
	size_t size;

	/* An entry begins with its time in brackets, and its other lines are indented. */
	while ((next = strstr(entry, "\n[")))
		entry = next + 1;
	file = strstr(entry, "] ");
	why = file ? strstr(file, ": error: ") : NULL;
	if (!why)
		return NULL;
	file += strlen("] ");
	size = (size_t)(why - file);
	why += strlen(": error: ");
	return xasprintf("%.*s: %.*s", (int)size, file,
			 (int)(strlen(why) - (*why && why[strlen(why) - 1] == '\n')), why);
}

static int write_file(const char *name, int flags, const char *text, bool staged)
{
	char *log_before __free(free) = control_read("error_log");
	char *log_after __free(free) = NULL, *reason __free(free) = NULL;
	int fd = log_before ? control_open(name, O_WRONLY | flags) : -1, err;

	if (fd < 0)
		return -1;
	err = write_all(fd, text, strlen(text));
	if (!err && staged && fsync(fd))
		err = -errno;
	close(fd);

	log_after = err ? control_read("error_log") : NULL;
	if (log_after && strcmp(log_before, log_after))
		reason = error_log_last(log_after);
	if (reason)
		complain("%s", reason);
	else if (err)
		complain("cannot set %s: %s", name, strerror(-err));
	return err ? -1 : 0;
}

int control_write(const char *name, const char *text, bool staged)
{
	return write_file(name, O_TRUNC, text, staged);
}

int control_append(const char *name, const char *text)
{
	return write_file(name, O_APPEND, text, true);
}
