// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/stringhash.h>

#include "arch/arch.h"
#include "base/lock.h"
#include "symbols.h"

/* kft_symbol.site is this, KFT_SYMBOL_NO_SITE, or 1 + the offset. */
#define SITE_UNKNOWN	0

/* Returns @array with room for @need items, moved if it had less, or NULL. */
static void *make_room(void *array, u32 *room, u32 need, size_t item)
{
	void *larger;

	if (need <= *room)
		return array;
	need = max(need, *room * 2);
	larger = kvmalloc_array(need, item, GFP_KERNEL);
	if (!larger)
		return NULL;
	if (array)
		memcpy(larger, array, *room * item);
	kvfree(array);
	*room = need;
	return larger;
}

static int add_name(struct kft_image *image, const char *name)
{
	u32 length = strlen(name) + 1;
	char *names = make_room(image->names, &image->names_room, image->names_size + length, 1);

	if (!names)
		return -ENOMEM;
	image->names = names;
	memcpy(names + image->names_size, name, length);
	image->names_size += length;
	return 0;
}

static void widen(struct kft_extent *range, unsigned long address, unsigned long size)
{
	range->start = range->end ? min(range->start, address) : address;
	range->end = max(range->end, address + size);
}

static int add_object(struct kft_image *image, const char *name, unsigned long address,
		      unsigned long size, bool init)
{
	struct kft_object object = {
		.address = address, .size = size, .name = image->names_size, .init = init,
	};
	void *array = make_room(image->objects, &image->objects_room, image->nr_objects + 1,
				sizeof(object));

	if (!array)
		return -ENOMEM;
	image->objects = array;
	image->objects[image->nr_objects++] = object;
	widen(&image->ranges[2 * init + 1], address, size);
	return add_name(image, name);
}

static int add_symbol(struct kft_image *image, const char *name, unsigned long address,
		      unsigned long size, bool init)
{
	void *array;

	/* These only name the padding before a function. */
	if (str_has_prefix(name, "__pfx_") || str_has_prefix(name, "__cfi_"))
		return 0;

	array = make_room(image->symbols, &image->room, image->count + 1, sizeof(*image->symbols));
	if (!array)
		return -ENOMEM;
	image->symbols = array;
	image->symbols[image->count++] = (struct kft_symbol){
		.address = address, .size = size, .name = image->names_size, .init = init,
	};
	widen(&image->ranges[2 * init], address, size);
	return add_name(image, name);
}

u32 kft_name_hash(const char *name)
{
	return full_name_hash(NULL, name, kft_base_length(name));
}

static u32 *chain_of(const struct kft_image *image, const char *name)
{
	return &image->chains[hash_32(kft_name_hash(name), image->chain_bits)];
}

static int index_names(struct kft_image *image)
{
	u32 i;

	image->chain_bits = ilog2(image->count | 2);
	image->chains = kvcalloc(1U << image->chain_bits, sizeof(*image->chains), GFP_KERNEL);
	if (!image->chains)
		return -ENOMEM;
	for (i = image->count; i; i--) {
		struct kft_symbol *symbol = &image->symbols[i - 1];
		u32 *chain = chain_of(image, kft_symbol_name(image, symbol));

		symbol->next = *chain;
		*chain = i;
	}
	return 0;
}

/* Looks up the symbol around @address. Fills in @text and *@size, and returns its start or 0. */
static unsigned long look_up(char *text, unsigned long address, unsigned long *size)
{
	char *plus, *slash;
	unsigned long offset;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	slash = plus ? strchr(plus, '/') : NULL;
	if (!slash)
		return 0;
	*plus = '\0';
	*slash = '\0';
	if (kstrtoul(plus + 1, 16, &offset) || kstrtoul(slash + 1, 16, size) || !*size)
		return 0;
	return address - offset;
}

/*
 * Adds the kernel's functions from @address up or down. sprint_symbol() gives a symbol's
 * extent, so each symbol leads to its neighbour. No symbol lies below the text. Above it, the
 * walk ends at a marker or at the latest at hex_asc, which is in the read-only data.
 */
static int walk_text(struct kft_image *image, unsigned long address, bool upward)
{
	char text[KSYM_SYMBOL_LEN];
	unsigned long size;

	while (address < (unsigned long)hex_asc) {
		unsigned long start = look_up(text, address, &size);
		int err;

		if (!start || !strcmp(text, "_etext") || !strcmp(text, "__start_rodata"))
			break;
		err = add_symbol(image, text, start, size, false);
		if (err)
			return err;
		address = upward ? start + size : start - 1;
		if (!(image->count % 256))
			cond_resched();
	}
	return 0;
}

int kft_symbols_of_kernel(struct kft_image *image)
{
	int err = walk_text(image, (unsigned long)sprint_symbol, false);
	struct kft_symbol *low, *high;

	if (err || !image->count)
		return err ?: -ENOENT;
	for (low = image->symbols, high = low + image->count - 1; low < high; low++, high--)
		swap(*low, *high);
	high = &image->symbols[image->count - 1];
	return walk_text(image, high->address + high->size, true) ?: index_names(image);
}

static int by_address(const void *left, const void *right)
{
	const struct kft_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	/* As the kernel does, prefer the alias that the symbol table has first. */
	return a->name < b->name ? -1 : 1;
}

int kft_symbols_of_module(struct kft_image *image, struct module *module, bool coming)
{
	/* The module's full symbol table is freed with its init text, at any time after COMING. */
	const struct mod_kallsyms *table = coming ? rcu_dereference_raw(module->kallsyms) :
						    &module->core_kallsyms;
	unsigned int i;

	for (i = 0; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		unsigned long address = kallsyms_symbol_value(symbol);
		const char *name = table->strtab + symbol->st_name;
		bool init = coming && within_module_init(address, module);
		int err = 0;

		if (!symbol->st_size || !within_module(address, module))
			continue;
		if (ELF_ST_TYPE(symbol->st_info) == STT_FUNC)
			err = add_symbol(image, name, address, symbol->st_size, init);
		else if (ELF_ST_TYPE(symbol->st_info) == STT_OBJECT)
			err = add_object(image, name, address, symbol->st_size, init);
		if (err)
			return err;
	}
	image->external = test_bit(TAINT_OOT_MODULE, &module->taints);
	sort(image->symbols, image->count, sizeof(*image->symbols), by_address, NULL);
	return index_names(image);
}

static void match_variable(struct kft_variable *variable, const char *name, unsigned long address,
			   unsigned long size)
{
	if (strcmp(name, variable->name))
		return;
	variable->count++;
	variable->address = address;
	variable->size = size;
}

void kft_variable_find(const struct kft_image *image, struct kft_variable *variable)
{
	const struct kft_symbol *last;
	unsigned long address, size;
	char text[KSYM_SYMBOL_LEN];
	unsigned int i;

	if (image->module) {
		const struct mod_kallsyms *table = &image->module->core_kallsyms;

		for (i = 0; i < table->num_symtab; i++)
			if (ELF_ST_TYPE(table->symtab[i].st_info) == STT_OBJECT)
				match_variable(variable, table->strtab + table->symtab[i].st_name,
					       table->symtab[i].st_value, table->symtab[i].st_size);
		return;
	}
	last = &image->symbols[image->count - 1];
	/* The kernel's data follows its text. A size here is the distance to the next symbol. */
	for (address = last->address + last->size; (address = look_up(text, address, &size));
	     address += size) {
		match_variable(variable, text, address, size);
		cond_resched();
	}
}

void kft_symbols_free(struct kft_image *image)
{
	kvfree(image->symbols);
	kvfree(image->names);
	kvfree(image->chains);
	kvfree(image->objects);
}

size_t kft_symbols_bytes(const struct kft_image *image)
{
	return image->room * sizeof(*image->symbols) + image->names_room +
	       image->objects_room * sizeof(*image->objects) +
	       (sizeof(*image->chains) << image->chain_bits);
}

const struct kft_symbol *kft_symbol_at(const struct kft_image *image, unsigned long address)
{
	const struct kft_symbol *symbol = image->symbols;
	u32 count = image->count;

	if (!count || address < symbol->address)
		return NULL;
	while (count > 1) {
		if (symbol[count / 2].address <= address)
			symbol += count / 2;
		count -= count / 2;
	}
	while (symbol > image->symbols && symbol[-1].address == symbol->address)
		symbol--;
	return address - symbol->address < symbol->size ? symbol : NULL;
}

struct kft_symbol *kft_symbol_named(const struct kft_image *image, const char *name, size_t size)
{
	u32 next;

	for (next = *chain_of(image, name); next; next = image->symbols[next - 1].next) {
		const char *other = kft_symbol_name(image, &image->symbols[next - 1]);

		if (!strncmp(other, name, size) && !other[size])
			return &image->symbols[next - 1];
	}
	return NULL;
}

const struct kft_symbol *kft_symbol_relative(const struct kft_image *image, const char *name,
					     const struct kft_symbol *last)
{
	size_t size = kft_base_length(name);
	u32 next;

	for (next = last ? last->next : *chain_of(image, name); next;
	     next = image->symbols[next - 1].next) {
		const char *other = kft_symbol_name(image, &image->symbols[next - 1]);

		if (kft_base_length(other) == size && !strncmp(other, name, size))
			return &image->symbols[next - 1];
	}
	return NULL;
}

struct kft_symbol *kft_symbol_match(const struct kft_image *image, const char *name,
				    struct kft_symbol *last)
{
	bool glob = kft_is_glob(name);
	u32 next;	/* 1 + an index */

	if (glob)
		next = last ? last - image->symbols + 2 : 1;
	else
		next = last ? last->next : *chain_of(image, name);

	while (next && next <= image->count) {
		struct kft_symbol *symbol = &image->symbols[next - 1];

		if (kft_symbol_is_loaded(image, symbol) &&
		    kft_name_matches(name, kft_symbol_name(image, symbol)))
			return symbol;
		next = glob ? next + 1 : symbol->next;
	}
	return NULL;
}

/*
 * This ops is never registered. It serves to ask ftrace whether an address is a site, since
 * only a site can be put in its filter.
 */
static struct ftrace_ops query_ops;

static int find_site(struct kft_symbol *symbol)
{
	static const struct { u8 ask, site; } offsets[] = KFT_SITE_OFFSETS;
	unsigned int tries, i;
	u8 code[4] = {};

	copy_from_kernel_nofault(code, (void *)symbol->address, sizeof(code));
	for (tries = 0; tries < ARRAY_SIZE(offsets); tries++) {
		int err;

		i = kft_likely_site(code) ^ tries;
		if (offsets[i].ask >= symbol->size)
			continue;
		err = ftrace_set_filter_ip(&query_ops, symbol->address + offsets[i].ask, 0, 1);
		if (!err) {
			symbol->site = 1 + offsets[i].site;
			return 0;
		}
		if (err != -EINVAL)
			return err;
	}
	symbol->site = KFT_SYMBOL_NO_SITE;
	return 0;
}

int kft_symbol_site(struct kft_symbol *symbol)
{
	lockdep_assert_held(&kft_config_lock);
	if (!symbol)
		return -ENOENT;
	if (symbol->site == SITE_UNKNOWN) {
		int err = find_site(symbol);

		cond_resched();
		if (err)
			return err;
	}
	return symbol->site == KFT_SYMBOL_NO_SITE ? -ENOENT : symbol->site - 1;
}

void kft_symbols_exit(void)
{
	ftrace_free_filter(&query_ops);
}
