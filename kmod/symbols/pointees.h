/* SPDX-License-Identifier: GPL-2.0 */
/* Says which function or variable a pointer points to. All of it needs kft_images_lock. */
#ifndef KFT_SYMBOLS_POINTEES_H
#define KFT_SYMBOLS_POINTEES_H

#include <linux/kallsyms.h>

#include "symbols.h"

struct kft_pointee {
	unsigned long address, size;
	const char *name;
	char kind;			/* as in names/values: see uapi/kftrace.h */
	char text[KSYM_SYMBOL_LEN];	/* room for @name */
};

/* Finds what holds or held @address in @image. Returns false if that is not certain. */
bool kft_pointee_find(const struct kft_image *image, unsigned long address,
		      struct kft_pointee *found);

/* Prints the "range" lines of names/values, outside which @image has no pointee. */
void kft_pointee_ranges_show(struct seq_file *out, const struct kft_image *image);

#endif /* KFT_SYMBOLS_POINTEES_H */
