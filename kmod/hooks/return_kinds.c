// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "calibrate.h"
#include "ftrace.h"
#include "return_kinds.h"

static char chosen_name[16];
module_param_string(return_hooks, chosen_name, sizeof(chosen_name), 0400);
MODULE_PARM_DESC(return_hooks, "How returns are hooked: fprobe or kretprobe; by default the best");

static const struct kft_return_ops no_ops = { .name = "none" };

/* The kinds that this kernel has, the best first. */
static const struct kft_return_ops *const kinds[] = {
#if KFT_FPROBE
	&kft_fprobe_ops,
#endif
#ifdef CONFIG_KRETPROBES
	&kft_kretprobe_ops,
#endif
	NULL
};

const struct kft_return_ops *kft_return_ops = &no_ops;

static int choose_by_name(void)
{
	const struct kft_return_ops *const *kind;

	for (kind = kinds; *kind; kind++) {
		if (!strcmp((*kind)->name, chosen_name)) {
			kft_return_ops = *kind;
			kft_calibrate(*kind);
			return 0;
		}
	}
	pr_err("kftrace: return_hooks=%s is not among the kinds that this kernel has:", chosen_name);
	for (kind = kinds; *kind; kind++)
		pr_cont(" %s", (*kind)->name);
	pr_cont("%s\n", *kinds ? "" : " none");
	return -EINVAL;
}

/*
 * A calibration can also fail for now only, for lack of memory or while ftrace is switched
 * off. That kind is then kept, and is calibrated when the first return is to be hooked.
 */
static void choose_best(void)
{
	const struct kft_return_ops *const *kind;

	for (kind = kinds; *kind; kind++) {
		kft_return_ops = *kind;
		if (kft_calibrate(*kind) != -EOPNOTSUPP || kft_ftrace_check())
			break;
	}
	strscpy(chosen_name, kft_return_ops->name, sizeof(chosen_name));
}

int kft_return_ops_choose(void)
{
	lockdep_assert_held(&kft_config_lock);
	if (*chosen_name)
		return choose_by_name();
	choose_best();
	return 0;
}
