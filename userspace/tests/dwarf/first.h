/* SPDX-License-Identifier: GPL-2.0 */
/* What first.c and second.c share, in place of the kernel's headers. */
#define ATTRIBUTE(...)	__attribute__((__VA_ARGS__))
#define __section(name)	ATTRIBUTE(__section__(name))
#define __aligned(n)	ATTRIBUTE(__aligned__(n))
#define __packed	ATTRIBUTE(__packed__)
#define noinline	ATTRIBUTE(__noinline__)

/* Defined nowhere, so that the compiler must pass it everything. */
long sink(long a, ...);

extern int declared_first[];
extern short elsewhere;
