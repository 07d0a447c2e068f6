/* SPDX-License-Identifier: GPL-2.0 */
/* Gets the names of ioctl commands from C headers, through the compiler and tools/ioctl-names. */
#ifndef CONTROL_IOCTL_HEADERS_H
#define CONTROL_IOCTL_HEADERS_H

#include "base/array.h"

/* The commands of the system on which kftrace was built, as lines for ioctls_add(). */
extern const char system_ioctls[];

/* The text of tools/ioctl-names. */
extern const char ioctl_names_script[];

/* The options --header and -I. It starts zeroed. */
struct ioctl_headers {
	struct strings files;		/* each FILE or FILE:mod:MODULE */
	struct strings directories;
	char *names;			/* lines for ioctls_add(), once the files have been read */
};

/* Sets @headers->names, unless there are no files. Returns 0, or -1 after a message. */
int ioctl_headers_read(struct ioctl_headers *headers);

void ioctl_headers_free(struct ioctl_headers *headers);

#endif /* CONTROL_IOCTL_HEADERS_H */
