/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the latest errors of writes to the control files, for the file "error_log". */
#ifndef KFT_CONFIG_ERRLOG_H
#define KFT_CONFIG_ERRLOG_H

#include <linux/seq_file.h>

#include "lib/parse_error.h"

/* @line is what was written to @file, or NULL. */
void kft_errlog_add(const char *file, const char *line, const struct kft_parse_error *error);
int kft_errlog_show(struct seq_file *out, void *unused);
void kft_errlog_clear(void);

#endif /* KFT_CONFIG_ERRLOG_H */
