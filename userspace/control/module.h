/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and loading kftrace.ko. */
#ifndef CONTROL_MODULE_H
#define CONTROL_MODULE_H

#include "kmod/lib/portable.h"

bool module_is_loaded(void);

/* The file that $KFTRACE_MODULE names, or one near this program, or NULL. The caller frees it. */
char *module_file(void);

/* Whether modprobe knows the module. */
bool module_is_installed(void);

/* Loads module_file() if there is one, and otherwise asks modprobe. */
int module_load(void);

/* Undoes module_load(). This fails silently if someone else is using the module by now. */
void module_unload(void);

#endif /* CONTROL_MODULE_H */
