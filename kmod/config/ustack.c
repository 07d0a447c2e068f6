// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "probe/user_files.h"
#include "probe/ustack.h"
#include "ustack.h"

/* Gives 0 if @argument is not valid. */
static u32 size_in(const char *argument)
{
	u32 kb;

	if (!*argument)
		return KFT_USER_STACK_DEFAULT;
	return kstrtou32(argument, 10, &kb) || kb > KFT_USER_STACK_MAX / SZ_1K ? 0 : kb * SZ_1K;
}

u32 kft_ustack_size(const struct kft_rules *filter)
{
	const struct kft_extra *extra = kft_extra_next(filter, &kft_ustack_extra, NULL);

	return extra ? size_in(extra->argument) : 0;
}

static int check(const char *argument, struct kft_parse_error *error)
{
	if (size_in(argument))
		return 0;
	return kft_reject(error, argument, "expected a number of kilobytes, from 1 to %d",
			  KFT_USER_STACK_MAX / SZ_1K);
}

static int prepare(const struct kft_rules *next, struct kft_parse_error *error)
{
	if (!kft_ustack_size(next))
		return 0;
	if (kft_user_files_alloc()) {
		kft_reject(error, NULL, "no memory for +ustack");
		return -ENOMEM;
	}
	static_branch_enable(&kft_ustack_on);
	return 0;
}

static void commit(const struct kft_rules *filter)
{
	if (kft_ustack_size(filter) || !static_key_enabled(&kft_ustack_on))
		return;
	/* The live site table no longer asks for stacks, but a writer may have the one before. */
	kft_wait_for_writers();
	static_branch_disable(&kft_ustack_on);
	kft_user_files_release();
}

const struct kft_extra_kind kft_ustack_extra = {
	.name = "ustack",
	.most = 1,
	.check = check,
	.prepare = prepare,
	.commit = commit,
};
