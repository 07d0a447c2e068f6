// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>

#include "calibrate.h"
#include "symbols/images.h"

struct kft_handler_context kft_at_call, kft_at_return;

static struct task_struct *calibrator;
static unsigned int samples;	/* the entry's is the first, and the return's the second */

bool kft_calibration_sample(struct kft_handler_context *context)
{
	unsigned int depth = preempt_count() & PREEMPT_MASK;
	unsigned long locks = current->trace_recursion;

	if (current != READ_ONCE(calibrator) || !in_task() ||
	    samples != (context == &kft_at_return))
		return false;
	context->held = depth - min_t(unsigned int, depth,
				      hweight_long(locks & KFT_RECURSION_LOCKS));
	context->locks = hweight_long(locks & KFT_CALLBACK_LOCKS);
	context->plain = kft_preempt_plain(context->held + context->locks);
	samples++;
	return true;
}

/* sprint_symbol() serves because it has a site, may be called at any time, and changes nothing. */
void kft_calibration_call(void)
{
	char text[KSYM_SYMBOL_LEN];

	WRITE_ONCE(calibrator, current);
	sprint_symbol(text, (unsigned long)sprint_symbol);
	WRITE_ONCE(calibrator, NULL);
}

int kft_calibrate(const struct kft_return_ops *ops)
{
	struct kft_symbol *symbol = kft_kernel_function("sprint_symbol");
	int err, offset;

	if (samples == 2)
		return 0;
	offset = symbol ? kft_symbol_site(symbol) : -ENOENT;
	if (offset < 0)
		return offset == -ENOENT ? -EOPNOTSUPP : offset;
	samples = 0;
	err = ops->calibrate(symbol->address, symbol->address + offset);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;
	kft_wait_for_writers();
	return samples == 2 ? 0 : -EOPNOTSUPP;
}
