/* SPDX-License-Identifier: GPL-2.0 */
/* For "record --user": runs the command without root, and lets it write markers all the same. */
#ifndef RECORD_USER_H
#define RECORD_USER_H

#include <sys/types.h>

struct user {
	char *name;	/* NULL in a zeroed struct, which stands for no change of user */
	char *home;
	char *shell;
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int nr_groups;
};

/* Looks up a name, or else a uid. */
int user_find(struct user *user, const char *name);

/*
 * Makes this process the user's for good. It gets a mount namespace in which the user can write to
 * KFTRACE_MARKER_PATH. The module must be loaded.
 */
int user_become(const struct user *user);

void user_free(struct user *user);

#endif /* RECORD_USER_H */
