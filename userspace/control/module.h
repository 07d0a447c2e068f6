/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and loading kftrace.ko, and kftrace_stub.ko, through which it wraps calls. */
#ifndef CONTROL_MODULE_H
#define CONTROL_MODULE_H

#include "kmod/lib/portable.h"

bool module_is_loaded(void);

/* The file that $KFTRACE_MODULE names, or one near this program, or NULL. The caller frees it. */
char *module_file(void);

/* Whether modprobe knows the module. */
bool module_is_installed(void);

/* Loads module_file() and any stub beside it. Without such a file, it asks modprobe. */
int module_load(void);

/* Undoes module_load(). This fails silently if someone else is using the module by now. */
void module_unload(void);

bool stub_is_loaded(void);

/* Whether the stub lies beside module_file(), or modprobe knows it. */
bool stub_is_available(void);

/* Loads the stub from one of those places, if it can. */
void stub_load_quietly(void);

#endif /* CONTROL_MODULE_H */
