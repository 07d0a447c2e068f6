/* SPDX-License-Identifier: GPL-2.0 */
/* A system call's wrapper takes only the saved registers, which hold the call's own arguments. */
#ifndef DEBUGINFO_SYSCALLS_H
#define DEBUGINFO_SYSCALLS_H

#include "base/memory.h"
#include "debuginfo/typedb.h"

/* The kernel gives this prefix to the function that has the call's own parameters. */
#define SYSCALL_BODY	"__do_sys_"

/* "close" for "__x64_sys_close". NULL unless @symbol wraps a system call of 64-bit programs. */
const char *syscall_of_wrapper(const char *symbol);

/* The parameters of a call in the running kernel according to tracefs, or NULL. */
const struct prototype *syscall_from_tracefs(struct pool *pool, struct unit *types,
					     const char *call);

/* The same from @format, the text of the call's event in tracefs, which is overwritten. */
const struct prototype *syscall_from_format(struct pool *pool, struct unit *types, char *format);

/* Returns a copy of the prototype of @wrapper that also has the parameters of @body. */
const struct prototype *syscall_join(struct pool *pool, const struct prototype *wrapper,
				     const struct prototype *body);

#endif /* DEBUGINFO_SYSCALLS_H */
