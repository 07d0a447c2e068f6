// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "file/output.h"

char *output_name(const char *pattern)
{
	struct bytes name = { 0 };
	struct utsname machine;
	char *slash;

	uname(&machine);
	/* A host name can hold any byte, and a slash in it must not select another directory. */
	while ((slash = strchr(machine.nodename, '/')))
		*slash = '_';
	for (; *pattern; pattern++) {
		if (pattern[0] == '%' && pattern[1] == 'h') {
			bytes_printf(&name, "%s", machine.nodename);
			pattern++;
		} else {
			bytes_add(&name, pattern, 1);
			pattern += pattern[0] == '%' && pattern[1] == '%';
		}
	}
	bytes_add(&name, "", 1);
	return (char *)name.data;
}

int output_create(struct output *output, const char *path)
{
	struct stat existing;

	*output = (struct output){ .fd = -1, .path = path };
	if (!*path || (!stat(path, &existing) && !S_ISREG(existing.st_mode))) {
		/* A pipe that nobody reads must fail rather than wait. */
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
		if (output->fd >= 0)
			fcntl(output->fd, F_SETFL, 0);
	} else {
		output->target = realpath(path, NULL) ?: xstrdup(path);
		output->temporary = xasprintf("%s.XXXXXX", output->target);
		output->fd = mkostemp(output->temporary, O_CLOEXEC);
	}
	if (output->fd >= 0)
		return 0;
	complain("cannot create '%s': %s" MORE "name another file with -o", shown(path),
		 strerror(errno));
	free(output->temporary);
	output->temporary = NULL;
	output_close(output);
	return -1;
}

int output_replace(struct output *output)
{
	if (output->temporary && rename(output->temporary, output->target))
		return complain("cannot create %s: %s", shown(output->path), strerror(errno));
	free(output->temporary);
	output->temporary = NULL;
	return 0;
}

int output_publish(struct output *output)
{
	char *old __free(free) = NULL;

	if (!output->temporary)
		return 0;
	old = xasprintf("%s.old", output->target);
	if (rename(output->target, old) && errno != ENOENT)
		return complain("cannot keep the earlier file as %s: %s" MORE
				"name another file with -o", shown(old), strerror(errno));
	return output_replace(output);
}

int output_close(struct output *output)
{
	int fd = output->fd;

	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	output->temporary = NULL;
	free(output->target);
	output->target = NULL;
	output->fd = -1;
	if (fd >= 0 && close(fd))
		return complain("cannot write %s: %s", shown(output->path), strerror(errno));
	return 0;
}
