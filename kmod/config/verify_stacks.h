/* SPDX-License-Identifier: GPL-2.0 */
/* options/verify_stacks: a test mode, in which the kernel's unwinder checks every stack. */
#ifndef KFT_CONFIG_VERIFY_STACKS_H
#define KFT_CONFIG_VERIFY_STACKS_H

#include <linux/seq_file.h>

/* Switching on clears the counts. Switching off logs the first disagreements. */
void kft_verify_set(bool on);
bool kft_verify_is_on(void);

/* Prints the counts as lines of the stats file. */
void kft_verify_show(struct seq_file *out);

#endif /* KFT_CONFIG_VERIFY_STACKS_H */
