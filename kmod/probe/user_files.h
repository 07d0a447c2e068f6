/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs and libraries that user stacks lead through. The module holds each such file, so
 * that a reader gets the very file that ran, even after the program has exited, its container has
 * gone or another file has taken its name.
 */
#ifndef KFT_PROBE_USER_FILES_H
#define KFT_PROBE_USER_FILES_H

#include "arch/user.h"

#define KFT_USER_FILES_MAX	4096

/*
 * Returns the number of the file of @mapping, which is at @address, and holds the file if it is
 * new. Returns 0 if that cannot be done now. It runs in a writer at task level.
 */
u64 kft_user_file_number(const struct kft_mapping *mapping, unsigned long address);

/* The rest need kft_config_lock. No writer may be using the files when they are released. */
int kft_user_files_alloc(void);
void kft_user_files_release(void);

/* Fills in @info for its number. Returns the file with a reference, or NULL. */
struct file *kft_user_file_get(struct kft_user_file *info);

#endif /* KFT_PROBE_USER_FILES_H */
