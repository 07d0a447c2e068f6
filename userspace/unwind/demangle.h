/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the symbols of C++ and Rust into the names that their source has. */
#ifndef UNWIND_DEMANGLE_H
#define UNWIND_DEMANGLE_H

#include "base/bytes.h"

/* Replaces @name with that of @symbol, terminated. Any other symbol is its own name. */
void demangle(struct bytes *name, const char *symbol);

#endif /* UNWIND_DEMANGLE_H */
