/* SPDX-License-Identifier: GPL-2.0 */
/* Reads call instructions in the running kernel's code, through the module's file "memory". */
#ifndef CONTROL_CALL_TARGET_H
#define CONTROL_CALL_TARGET_H

#include "kmod/lib/portable.h"

/* A call_target_fn. It says nothing if the code cannot be read, as after its module has gone. */
u64 control_call_target(u64 address);

#endif /* CONTROL_CALL_TARGET_H */
