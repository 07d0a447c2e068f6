// SPDX-License-Identifier: GPL-2.0
/* Finds the prototype that belongs to a symbol. DWARF goes by address, but BTF has only names. */
#include "base/file.h"
#include "debuginfo/syscalls.h"
#include "debuginfo/unit.h"
#include "kmod/lib/pattern.h"

static bool is_kernel(const struct unit *types)
{
	return !strcmp(types->image, KFT_KERNEL_NAME);
}

/* Like btf_reader_is_checked(). A module of the kernel's own tree had the same pahole. */
static bool btf_is_checked(struct unit *types)
{
	char *path __free(free) = NULL, *taint __free(free) = NULL;

	if (!btf_reader_is_checked(types->btf))
		return false;
	if (is_kernel(types))
		return true;
	path = xasprintf("/sys/module/%s/taint", types->image);
	return types->is_running && !file_read(path, &taint) && !strchr(taint, 'O');
}

static const struct func_name *find_symbol(struct unit *types, const char *symbol)
{
	const struct func_name *at = NULL;

	if (unit_binary(types) && dwfl_module_getsymtab(types->binary->module) > 1)
		func_names_of_binary(&types->names, types->binary);
	else if (types->is_running && !typedb_is_hurried(types->typedb))
		func_names_of_running(&types->names);
	while ((at = func_names_relative(&types->names, symbol, at))) {
		if (!strcmp(at->name, symbol) && !strcmp(at->image, types->image))
			return func_names_is_unique(&types->names, at) ? at : NULL;
	}
	return NULL;
}

static bool keeps_prototype(struct unit *types, const char *symbol)
{
	enum suffix_kind kind = suffix_kind(symbol);

	return kind == SUFFIX_CLANG_STATIC ? btf_is_checked(types) : kind != SUFFIX_CLONE;
}

/* BTF has the name in the source, which may be an alias of @symbol or lack its suffix. */
static const struct prototype *by_other_name(struct unit *types, const char *symbol)
{
	const struct func_name *function = find_symbol(types, symbol), *at;
	const struct prototype *found = NULL;

	for (at = function ? function->first : NULL; at && !found;
	     at = func_names_next_alias(&types->names, at)) {
		char *base __free(free) = xasprintf("%.*s", (int)kft_base_length(at->name),
						    at->name);

		if (keeps_prototype(types, at->name) && func_names_is_unique(&types->names, at))
			found = btf_reader_prototype(types->btf, base);
	}
	return found;
}

static const struct prototype *from_btf(struct unit *types, const char *symbol, unsigned int count)
{
	const struct prototype *prototype;

	if (count > 1)
		return !suffix_kind(symbol) && btf_is_checked(types) ?
		       btf_reader_shared_prototype(types->btf, symbol) : NULL;
	if (!keeps_prototype(types, symbol))
		return NULL;
	prototype = suffix_kind(symbol) ? NULL : btf_reader_prototype(types->btf, symbol);
	return prototype ?: by_other_name(types, symbol);
}

static const struct prototype *with_syscall(struct unit *types, const struct prototype *wrapper,
					    const char *call)
{
	char *name __free(free) = NULL;
	const struct prototype *joined = map_get(&types->wrappers, (uintptr_t)wrapper), *body;

	if (joined)
		return joined;
	name = xasprintf(SYSCALL_BODY "%s", call);
	/* BTF has the body only where it was not inlined, which is rare. */
	body = types->dwarf ? dwarf_reader_declared(types->dwarf, wrapper->name, name) :
			      btf_reader_prototype(types->btf, name);
	if (!body && types->is_running && is_kernel(types))
		body = syscall_from_tracefs(&types->pool, types, call);
	joined = body ? syscall_join(&types->pool, wrapper, body) : wrapper;
	map_put(&types->wrappers, (uintptr_t)wrapper, (void *)joined);
	return joined;
}

const struct prototype *unit_prototype(struct unit *types, const char *symbol,
				       unsigned int nth, unsigned int count)
{
	const struct prototype *prototype;

	if (nth >= count)
		return NULL;
	prototype = types->dwarf ? dwarf_reader_prototype(types->dwarf, symbol, nth, count) : NULL;
	if (!prototype && types->btf)
		prototype = from_btf(types, symbol, count);
	if (prototype && syscall_of_wrapper(symbol))
		return with_syscall(types, prototype, syscall_of_wrapper(symbol));
	return prototype;
}

bool unit_confuses_clones(const struct unit *types)
{
	return types->btf;
}
