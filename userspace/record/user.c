// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "record/user.h"
#include "uapi/kftrace_marker.h"

#define DEBUGFS		"/sys/kernel/debug"
#define ENTRY_SIZE_MAX	65536

int user_find(struct user *user, const char *name)
{
	char *text __free(free) = xcalloc(1, ENTRY_SIZE_MAX);
	struct passwd entry, *found;
	int err = getpwnam_r(name, &entry, text, ENTRY_SIZE_MAX, &found);
	u64 uid;

	if (!found && parse_number(name, 10, &uid) && uid < (uid_t)-1)
		err = getpwuid_r(uid, &entry, text, ENTRY_SIZE_MAX, &found);
	if (!found)
		return complain("--user '%s': %s" MORE "give a name or a uid that 'getent passwd' lists",
				shown(name), err ? strerror(err) : "there is no such user");
	*user = (struct user){
		.name = xstrdup(entry.pw_name), .home = xstrdup(entry.pw_dir),
		.shell = xstrdup(*entry.pw_shell ? entry.pw_shell : "/bin/sh"),
		.uid = entry.pw_uid, .gid = entry.pw_gid,
		.groups = xcalloc(NGROUPS_MAX, sizeof(gid_t)), .nr_groups = NGROUPS_MAX,
	};
	if (getgrouplist(user->name, user->gid, user->groups, &user->nr_groups) < 0)
		return complain("--user '%s': the user is in too many groups", shown(name));
	return 0;
}

/*
 * Covers debugfs with a directory that holds only a marker file, which is the module's file system
 * "kftrace_marker". Unlike an inherited descriptor, a path still works after a launcher has closed
 * all descriptors. Mounts below /sys stay in the namespace, and all others propagate as before.
 */
static int mount_marker(const struct user *user)
{
	if (unshare(CLONE_NEWNS) || mount(NULL, "/sys", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("kftrace", DEBUGFS, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=755") ||
	    mkdir(DEBUGFS "/kftrace", 0) || chmod(DEBUGFS "/kftrace", 0755) ||
	    mknod(KFTRACE_MARKER_PATH, S_IFREG, 0))
		return complain("--user: cannot make a mount namespace for the command: %s" MORE
				"in a container, this needs CAP_SYS_ADMIN", strerror(errno));
	if (!mount("kftrace", KFTRACE_MARKER_PATH, "kftrace_marker", 0, NULL) &&
	    !chown(KFTRACE_MARKER_PATH, user->uid, user->gid))
		return 0;
	if (errno == ENODEV)
		return complain("the loaded module is too old for --user" MORE "try: rmmod kftrace");
	return complain("--user: cannot give the command a marker file: %s", strerror(errno));
}

int user_become(const struct user *user)
{
	if (user->uid && mount_marker(user))
		return -1;
	if (setgroups(user->nr_groups, user->groups) ||
	    setresgid(user->gid, user->gid, user->gid) ||
	    setresuid(user->uid, user->uid, user->uid) ||
	    setenv("HOME", user->home, 1) || setenv("SHELL", user->shell, 1) ||
	    setenv("USER", user->name, 1) || setenv("LOGNAME", user->name, 1))
		return complain("--user: cannot become '%s': %s", shown(user->name), strerror(errno));
	/* With the secure bit no_setuid_fixup, capabilities survive a change of user. */
	if (user->uid && !setuid(0))
		return complain("--user: '%s' would keep root's capabilities" MORE
				"run kftrace without the secure bit no_setuid_fixup", shown(user->name));
	return 0;
}

void user_free(struct user *user)
{
	free(user->name);
	free(user->home);
	free(user->shell);
	free(user->groups);
}
