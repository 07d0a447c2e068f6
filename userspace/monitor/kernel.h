/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's memory and symbols, data included. */
#ifndef MONITOR_KERNEL_H
#define MONITOR_KERNEL_H

#include "kmod/lib/pattern.h"

struct kernel_symbol {
	u64 address;
	char name[KFT_NAME_MAX];
	char image[64];		/* a module, or KFT_KERNEL_NAME */
};

/*
 * Looks up @name in @image, or everywhere if that is NULL. Returns 1 if it is found, 0 if not, and
 * -1 after a message, as when several symbols have the name.
 */
int kernel_find_name(const char *name, const char *image, struct kernel_symbol *found);

/* The symbol that @address lies in. */
int kernel_find_address(u64 address, struct kernel_symbol *found);

/*
 * Returns how many bytes from the start were readable, or -1. Sets *@io to whether the next
 * byte was left unread because it is a device's.
 */
ssize_t kernel_read_some(u64 address, void *to, size_t size, bool *io);

/* Says that @address is unreadable, and returns -1. */
int kernel_unreadable(u64 address);

/* Returns 0, or -1 after a message, or silently -ENXIO if the memory is a device's. */
int kernel_read(u64 address, void *to, size_t size);

#endif /* MONITOR_KERNEL_H */
