// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/file.h"
#include "debuginfo/binary.h"
#include "debuginfo/func_names.h"
#include "debuginfo/suffixes.h"
#include "kmod/lib/pattern.h"
#include "symbols/kallsyms.h"

static void add(struct func_names *names, const char *name, const char *image, u64 address)
{
	/* Mapping symbols, assembler labels and the padding before a function are left out. */
	if (address && *name != '$' && *name != '.' && strncmp(name, "__pfx_", strlen("__pfx_")) &&
	    strncmp(name, "__cfi_", strlen("__cfi_")))
		array_add(names->all, names->count,
			  (struct func_name){ name, image, address, .order = names->count });
}

static int by_address(const void *left, const void *right)
{
	const struct func_name *a = left, *b = right;

	return ascending(a->address, b->address) ?: ascending(a->order, b->order);
}

static u64 hash_base(const char *name)
{
	return hash_bytes(name, kft_base_length(name));
}

static void index_names(struct func_names *names)
{
	names->filled = true;
	array_sort(names->all, names->count, by_address);
	for (size_t i = 0; i < names->count; i++) {
		struct func_name *at = &names->all[i];
		u64 hash = hash_base(at->name);

		at->first = i && at[-1].address == at->address ? at[-1].first : at;
		at->same_hash = map_get(&names->by_hash, hash);
		map_put(&names->by_hash, hash, at);
	}
}

void func_names_parse(struct func_names *names, char *text)
{
	struct kallsym symbol;

	names->text = text;
	while (kallsyms_next(&text, &symbol)) {
		if (strchr("tTwW", symbol.type))
			add(names, symbol.name, kallsym_image(&symbol), symbol.address);
	}
	index_names(names);
}

void func_names_of_running(struct func_names *names)
{
	char *text;

	if (!names->filled)
		func_names_parse(names, file_read("/proc/kallsyms", &text) ? NULL : text);
}

void func_names_of_binary(struct func_names *names, struct binary *binary)
{
	const char *name;

	if (names->filled)
		return;
	for (int i = 0; (name = binary_next_function(binary, &i));) {
		GElf_Addr address = 0;
		GElf_Sym symbol;

		dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, NULL, NULL);
		/* A module is laid out from 0, which would pass for a hidden address. */
		add(names, name, binary->image, address + 1);
	}
	index_names(names);
}

void func_names_free(struct func_names *names)
{
	map_clear(&names->by_hash, NULL);
	free(names->all);
	free(names->text);
}

const struct func_name *func_names_relative(const struct func_names *names, const char *name,
					    const struct func_name *last)
{
	const struct func_name *at = last ? last->same_hash :
					    map_get(&names->by_hash, hash_base(name));
	size_t size = kft_base_length(name);

	while (at && (kft_base_length(at->name) != size || strncmp(at->name, name, size)))
		at = at->same_hash;
	return at;
}

const struct func_name *func_names_next_alias(const struct func_names *names,
					      const struct func_name *name)
{
	return name + 1 < names->all + names->count && name[1].first == name->first ? name + 1 :
										      NULL;
}

bool func_names_is_unique(const struct func_names *names, const struct func_name *function)
{
	const struct func_name *other = NULL;

	while ((other = func_names_relative(names, function->name, other))) {
		if (other->first != function->first && !strcmp(other->image, function->image) &&
		    (!other->name[kft_base_length(other->name)] || clone_origin_size(other->name)))
			return false;
	}
	return true;
}
