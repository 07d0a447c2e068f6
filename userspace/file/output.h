/* SPDX-License-Identifier: GPL-2.0 */
/* An output file. It is written under a temporary name, so that a failure leaves the old one. */
#ifndef FILE_OUTPUT_H
#define FILE_OUTPUT_H

struct output {
	int fd;
	const char *path;
	char *target;		/* @path, or the file that it is a link to */
	char *temporary;	/* NULL once published, and for a device or a pipe */
};

/* Returns @pattern with this machine's name for %h, and % for %%. The caller frees it. */
char *output_name(const char *pattern);

/* The file has mode 0600, since it holds kernel addresses and data. */
int output_create(struct output *output, const char *path);

/* Moves the file to its path, in place of what was there. */
int output_replace(struct output *output);

/* Moves the file to its path, and what was there to PATH.old. */
int output_publish(struct output *output);

/* Removes the file unless it was published. */
int output_close(struct output *output);

#endif /* FILE_OUTPUT_H */
