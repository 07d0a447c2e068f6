// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/mount.h>

#include "pathname.h"

#define STEPS_MAX	64	/* directories and mounts */
#define CUT		"..."
#define CUT_SIZE	(sizeof(CUT) - 1)

/* The operands of $path(). struct mount is private, so the rule gives its members' offsets. */
enum { PATH_ADDRESS, OFFSET_MNT, OFFSET_PARENT, OFFSET_MOUNTPOINT, PATH_OPERANDS };

/* The path is written backwards, and stands from @text + @at to the end. */
struct path_walk {
	unsigned long dentry;
	unsigned long mnt;	/* a struct vfsmount, or 0 to stop at the file system's root */
	u64 operands[PATH_OPERANDS];
	char *text;
	size_t at;
	int err;		/* the first failure; after one, all reads give 0 */
};

static u64 walk_read(struct path_walk *walk, unsigned long base, long offset, size_t size)
{
	struct kft_loaded word = { .err = walk->err };

	if (!word.err)
		word = kft_load(base, offset, size, false);
	walk->err = word.err;
	return word.err ? 0 : word.value & GENMASK_ULL(8 * size - 1, 0);
}

#define walk_member(walk, base, type, member) \
	walk_read(walk, base, offsetof(type, member), sizeof_field(type, member))

/* Puts as many of the last bytes at @from before the path as fit. */
static void prepend(struct path_walk *walk, unsigned long from, size_t size)
{
	size_t fits = min(size, walk->at - CUT_SIZE);

	if (fits && !walk->err)
		walk->err = kft_read_memory(walk->text + walk->at - fits, from + size - fits, fits,
					    false);
	if (walk->err)
		return;
	walk->at -= fits;
	if (fits < size)
		walk->err = -ENAMETOOLONG;
}

/* Prepends the dentry's name and returns its parent. A rename meanwhile cuts the path here. */
static unsigned long prepend_name(struct path_walk *walk)
{
	unsigned long dentry = walk->dentry, name, parent;
	u32 sequence = walk_read(walk, dentry, offsetof(struct dentry, d_seq), sizeof(u32));
	size_t at = walk->at, size;

	/* These two barriers pair with write_seqcount_begin() and _end() in __d_move(). */
	smp_rmb();
	parent = walk_member(walk, dentry, struct dentry, d_parent);
	name = walk_member(walk, dentry, struct dentry, d_name.name);
	size = walk_member(walk, dentry, struct dentry, d_name.len);
	prepend(walk, name, size);
	smp_rmb();	/* see above */
	if (sequence % 2 ||
	    (u32)kft_load(dentry, offsetof(struct dentry, d_seq), sizeof(u32), false).value !=
	    sequence) {
		walk->at = at;
		walk->err = walk->err ?: -EAGAIN;
	}
	return parent;
}

/* Goes from a mount's root to where it is mounted. Returns false at the top of the tree. */
static bool leave_mount(struct path_walk *walk)
{
	unsigned long mount = walk->mnt - walk->operands[OFFSET_MNT];
	unsigned long parent = walk_read(walk, mount, walk->operands[OFFSET_PARENT], 8);

	walk->dentry = walk_read(walk, mount, walk->operands[OFFSET_MOUNTPOINT], 8);
	walk->mnt = parent + walk->operands[OFFSET_MNT];
	return parent != mount;
}

/* A pipe, a socket or the like is in no directory. It is shown as "FILESYSTEM:NAME". */
static void prepend_file_system(struct path_walk *walk)
{
	unsigned long at = walk_member(walk, walk->dentry, struct dentry, d_sb);
	size_t size = 0;

	at = walk_member(walk, at, struct super_block, s_type);
	at = walk_member(walk, at, struct file_system_type, name);
	while (size < STEPS_MAX && walk_read(walk, at, size, 1))
		size++;
	prepend(walk, (unsigned long)":", 1);
	prepend(walk, at, size);
}

static bool is_at_root(struct path_walk *walk)
{
	unsigned long sb;

	if (walk->mnt)
		return walk->dentry == walk_member(walk, walk->mnt, struct vfsmount, mnt_root);
	sb = walk_member(walk, walk->dentry, struct dentry, d_sb);
	return walk->dentry == walk_member(walk, sb, struct super_block, s_root);
}

/* Returns false when the path is whole. */
static bool walk_up(struct path_walk *walk)
{
	unsigned long parent;

	if (is_at_root(walk))
		return walk->mnt && leave_mount(walk);
	parent = prepend_name(walk);
	if (parent == walk->dentry) {
		prepend_file_system(walk);
		return false;
	}
	prepend(walk, (unsigned long)"/", 1);
	walk->dentry = parent;
	return true;
}

int kft_read_pathname(struct kft_fetch_ctx ctx, const struct kft_word *word, char *text)
{
	unsigned int count = word->from == KFT_FROM_PATH ? PATH_OPERANDS : 1, i;
	struct path_walk walk = { .text = text, .at = KFT_PATHNAME_MAX };

	for (i = 0; i < count; i++) {
		struct kft_loaded operand = kft_read_operand(ctx, word->operands + i);

		walk.operands[i] = operand.value;
		walk.err = walk.err ?: operand.err;
	}
	walk.dentry = walk.operands[PATH_ADDRESS];
	if (word->from == KFT_FROM_PATH) {
		walk.mnt = walk_member(&walk, walk.dentry, struct path, mnt);
		walk.dentry = walk_member(&walk, walk.dentry, struct path, dentry);
		if (!walk.mnt)
			return walk.err ?: -EFAULT;
	}
	for (i = 0; !walk.err && walk_up(&walk); i++)
		if (i == STEPS_MAX)
			walk.err = walk.err ?: -ELOOP;

	if (walk.at == KFT_PATHNAME_MAX && (walk.err == -EFAULT || walk.err == -ENXIO))
		return walk.err;
	if (walk.err) {
		walk.at -= CUT_SIZE;
		memcpy(text + walk.at, CUT, CUT_SIZE);
	} else if (walk.at == KFT_PATHNAME_MAX) {
		text[--walk.at] = '/';
	}
	memmove(text, text + walk.at, KFT_PATHNAME_MAX - walk.at);
	return KFT_PATHNAME_MAX - walk.at;
}
