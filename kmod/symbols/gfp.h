/* SPDX-License-Identifier: GPL-2.0 */
/* The names of gfp_t's bits, which differ between kernels and their configurations. */
#ifndef KFT_SYMBOLS_GFP_H
#define KFT_SYMBOLS_GFP_H

#include <linux/seq_file.h>

/* Prints the "gfp" lines of names/values. */
void kft_gfp_names_show(struct seq_file *out);

#endif /* KFT_SYMBOLS_GFP_H */
