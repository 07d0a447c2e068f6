/* SPDX-License-Identifier: GPL-2.0 */
/* A test mode, in which the kernel's unwinder checks every stack that ours takes. */
#ifndef KFT_VERIFY_H
#define KFT_VERIFY_H

#include <linux/seq_file.h>

/* Switching on clears the counts. Switching off logs the first disagreements. */
void kft_verify_set(bool on);
bool kft_verify_is_on(void);

/* The lines of stats. */
void kft_verify_show(struct seq_file *out);

#endif /* KFT_VERIFY_H */
