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
	char names[64] = " none";
	int size = 0;

	for (kind = kinds; *kind; kind++) {
		size += scnprintf(names + size, sizeof(names) - size, " %s", (*kind)->name);
		if (!strcmp((*kind)->name, chosen_name)) {
			kft_return_ops = *kind;
			kft_calibrate(*kind);
			return 0;
		}
	}
	pr_err("kftrace: return_hooks=%s is not among the kinds that this kernel has:%s\n",
	       chosen_name, names);
	return -EINVAL;
}

/*
 * A calibration can fail for a passing reason, such as a lack of memory or ftrace being
 * switched off. That kind is then kept, and is calibrated again when a return is first hooked.
 * So is the best kind if none works.
 */
static void choose_best(void)
{
	const struct kft_return_ops *const *kind;

	for (kind = kinds; *kind; kind++)
		if (kft_calibrate(*kind) != -EOPNOTSUPP || kft_ftrace_check())
			break;
	if (*kind && kind != kinds)
		pr_info("kftrace: %s does not work here, so returns are hooked with %s\n",
			kinds[0]->name, (*kind)->name);
	kft_return_ops = *kind ?: kinds[0] ?: &no_ops;
	strscpy(chosen_name, kft_return_ops->name, sizeof(chosen_name));
}

int kft_return_ops_choose(void)
{
	int err = 0;

	lockdep_assert_held(&kft_config_lock);
	if (*chosen_name)
		err = choose_by_name();
	else
		choose_best();
	kft_live.returns_on_fgraph = kft_return_ops->paused_by_kernel;
	return err;
}
