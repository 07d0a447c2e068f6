/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The modules' variables that fetch specs name. A rule outlives a load of its module, so it
 * reads a variable's address from a word that follows the module as it comes and goes.
 */
#ifndef KFT_SYMBOLS_VARIABLES_H
#define KFT_SYMBOLS_VARIABLES_H

#include "images.h"
#include "lib/fetch_spec.h"

/* For kft_fetch_spec.bind_variable. A function's name is taken too. Needs kft_config_lock. */
int kft_variables_bind(struct kft_word *word, const char *name, size_t size,
		       struct kft_parse_error *error);

/* Call it when @image has been added, before it gets sites, and when it has been unloaded. */
void kft_variables_update(const struct kft_image *image);

/* No fetch may run any more. */
void kft_variables_exit(void);

#endif /* KFT_SYMBOLS_VARIABLES_H */
