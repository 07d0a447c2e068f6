// SPDX-License-Identifier: GPL-2.0
/*
 * libiberty has its own xcalloc() and the like. So this file cannot include base/memory.h, and
 * uses only the demanglers with a callback, which do not link those functions in.
 */
#define HAVE_DECL_BASENAME 1
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include <setjmp.h>

#include "unwind/demangle.h"

/* A short symbol can stand for a name that would take years to print. */
#define NAME_MAX_SIZE	4096

struct printer {
	struct bytes *name;
	jmp_buf too_long;
};

static void append(const char *text, size_t size, void *data)
{
	struct printer *printer = data;

	bytes_add(printer->name, text, size);
	if (printer->name->size > NAME_MAX_SIZE)
		longjmp(printer->too_long, 1);
}

static void print_name(struct printer *printer, const char *symbol)
{
	/* Rust's older symbols are valid in C++ too, where they would keep their hashes. */
	printer->name->size = 0;
	if (rust_demangle_callback(symbol, 0, append, printer))
		return;
	printer->name->size = 0;
	if (cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI, append, printer))
		return;
	printer->name->size = 0;
	append(symbol, strlen(symbol), printer);
}

void demangle(struct bytes *name, const char *symbol)
{
	struct printer printer = { .name = name };

	if (!setjmp(printer.too_long)) {
		print_name(&printer, symbol);
	} else {
		name->size = NAME_MAX_SIZE;
		bytes_add(name, "...", strlen("..."));
	}
	bytes_add(name, "", 1);
}
