/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's symbols, data included, from /proc/kallsyms. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "kmod/lib/pattern.h"

/* A line of /proc/kallsyms. */
struct kallsym {
	u64 address;
	char type;
	const char *name;
	const char *module;	/* NULL for the kernel itself */
};

/* Returns /proc/kallsyms for the caller to free, or NULL after a message that ends in @advice. */
char *kallsyms_read(const char *advice);

/* Cuts the next line off *@text and parses it. Returns false at the end. */
bool kallsyms_next(char **text, struct kallsym *symbol);

static inline const char *kallsym_image(const struct kallsym *symbol)
{
	return symbol->module ?: KFT_KERNEL_NAME;
}

/*
 * Points *@first to the symbols called @name, and returns how many there are. The file is read at
 * the first call, and again after kallsyms_forget(), which frees all earlier answers.
 */
size_t kallsyms_named(const char *name, const struct kallsym **first);
void kallsyms_forget(void);

/* Whether @module is loaded. The kernel itself, as KFT_KERNEL_NAME, always is. */
bool image_is_loaded(const char *module);

#endif /* SYMBOLS_KALLSYMS_H */
