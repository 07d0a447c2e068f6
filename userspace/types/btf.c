// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "kmod/pattern.h"
#include "types/btf_unit.h"

#define SYSFS	"/sys/kernel/btf/"

/* Megabytes that the units of all modules extend. */
static struct table kernel;
static unsigned int kernel_users;

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void index_names(struct table *table)
{
	u32 id, end = btf__type_cnt(table->btf);

	table->entries = xcalloc(end - table->first_id + 1, sizeof(*table->entries));
	for (id = table->first_id; id < end; id++) {
		const char *name = name_at(table->btf, btf__type_by_id(table->btf, id)->name_off);

		if (name)
			table->entries[table->count++] = (struct entry){ name, id };
	}
	qsort(table->entries, table->count, sizeof(*table->entries), by_name);
}

/* Returns how many types have that name and a kind in the mask @kinds, and one's @id. */
static unsigned int find(struct table *table, const char *name, u32 kinds, u32 *id)
{
	const struct entry key = { .name = name }, *entry;
	unsigned int count = 0;

	if (!table->entries)
		index_names(table);
	entry = bsearch(&key, table->entries, table->count, sizeof(key), by_name);
	if (!entry)
		return 0;
	while (entry > table->entries && !by_name(entry - 1, &key))
		entry--;
	for (; entry < table->entries + table->count && !by_name(entry, &key); entry++) {
		const struct btf_type *raw = btf__type_by_id(table->btf, entry->id);

		if (!(kinds >> btf_kind(raw) & 1) || (btf_is_any_enum(raw) && !btf_vlen(raw)))
			continue;
		*id = entry->id;
		count++;
	}
	return count;
}

const struct prototype *btf_unit_prototype(struct btf_unit *unit, const char *name)
{
	const struct btf *btf = unit->table->btf;
	struct parameter *parameters;
	struct prototype *prototype;
	const struct btf_type *function, *raw;
	unsigned int i;
	u32 id;

	if (find(unit->table, name, 1 << BTF_KIND_FUNC, &id) != 1)
		return NULL;
	prototype = map_get(&unit->prototypes, id);
	if (prototype)
		return prototype;
	function = btf__type_by_id(btf, id);
	raw = btf__type_by_id(btf, function->type);
	if (!raw || !btf_is_func_proto(raw))
		return NULL;
	parameters = btf_unit_alloc(unit, btf_vlen(raw), sizeof(*parameters));
	prototype = btf_unit_alloc(unit, 1, sizeof(*prototype));
	prototype->name = name_at(btf, function->name_off);
	prototype->result = btf_unit_convert(unit, raw->type);
	prototype->parameters = parameters;
	prototype->is_clone = strchr(name, '.');
	for (i = 0; i < btf_vlen(raw) && btf_params(raw)[i].type; i++) {
		parameters[i].name = name_at(btf, btf_params(raw)[i].name_off);
		parameters[i].type = btf_unit_convert(unit, btf_params(raw)[i].type);
	}
	prototype->nr_parameters = i;
	prototype->variadic = i < btf_vlen(raw);
	map_put(&unit->prototypes, id, prototype);
	return prototype;
}

const struct type *btf_unit_type(struct btf_unit *unit, const char *name)
{
	static const struct {
		const char *prefix;
		u32 kinds;
	} tags[] = {
		{ "struct ", 1 << BTF_KIND_STRUCT },
		{ "union ", 1 << BTF_KIND_UNION },
		{ "enum ", 1 << BTF_KIND_ENUM | 1 << BTF_KIND_ENUM64 },
		{ "", 1 << BTF_KIND_TYPEDEF | 1 << BTF_KIND_INT | 1 << BTF_KIND_FLOAT },
	};
	unsigned int i = 0, count;
	u32 id;

	if (!strcmp(name, "void"))
		return btf_unit_convert(unit, 0);
	while (strncmp(name, tags[i].prefix, strlen(tags[i].prefix)))
		i++;
	name += strlen(tags[i].prefix);
	count = find(unit->table, name, tags[i].kinds, &id);
	if (!count && unit->uses_kernel)
		count = find(&kernel, name, tags[i].kinds, &id);
	return count == 1 ? btf_unit_convert(unit, id) : NULL;
}

const struct type *btf_unit_variable(struct btf_unit *unit, const char *name)
{
	u32 id;

	if (find(unit->table, name, 1 << BTF_KIND_VAR, &id) != 1)
		return NULL;
	return btf_unit_convert(unit, btf__type_by_id(unit->table->btf, id)->type);
}

static bool has_running_vermagic(const Elf_Data *modinfo)
{
	struct utsname system;
	char *wanted;
	bool found;

	if (!modinfo || !modinfo->d_buf || uname(&system))
		return false;
	wanted = xasprintf("vermagic=%s ", system.release);
	found = memmem(modinfo->d_buf, modinfo->d_size, wanted, strlen(wanted));
	free(wanted);
	return found;
}

/*
 * Split BTF does not say what it extends, and reads as nonsense on top of anything
 * else. In a file with .BTF.base it extends that, until the kernel loads it.
 */
static bool extends_running_kernel(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf_Scn *section = NULL;
	bool running = false, own_base = false;
	GElf_Shdr header;
	size_t names;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		if (!strcmp(name, ".modinfo"))
			running = has_running_vermagic(elf_getdata(section, NULL));
		own_base |= !strcmp(name, ".BTF.base");
	}
	elf_end(elf);
	close(fd);
	return running && !own_base;
}

static void table_clear(struct table *table)
{
	btf__free(table->btf);
	free(table->entries);
	*table = (struct table){ 0 };
}

static bool use_kernel(struct btf_unit *unit)
{
	if (!kernel.btf)
		kernel = (struct table){ .btf = btf__parse_raw(SYSFS "vmlinux"), .first_id = 1 };
	if (!kernel.btf)
		return false;
	kernel_users++;
	unit->uses_kernel = true;
	unit->own.first_id = btf__type_cnt(kernel.btf);
	return true;
}

struct btf_unit *btf_unit_open(const char *image, const char *elf_path)
{
	struct btf_unit *unit = xcalloc(1, sizeof(*unit));

	libbpf_set_print(NULL);
	unit->table = &unit->own;
	unit->own.first_id = 1;
	if (elf_path) {
		unit->own.btf = btf__parse_elf(elf_path, NULL);
		if (!unit->own.btf && extends_running_kernel(elf_path) && use_kernel(unit))
			unit->own.btf = btf__parse_elf_split(elf_path, kernel.btf);
	} else if (!strcmp(image, KFT_KERNEL_NAME)) {
		if (use_kernel(unit))
			unit->table = &kernel;
	} else {
		char *path = xasprintf(SYSFS "%s", image);

		if (!access(path, R_OK) && use_kernel(unit))
			unit->own.btf = btf__parse_raw_split(path, kernel.btf);
		free(path);
	}
	if (unit->table->btf)
		return unit;
	btf_unit_free(unit);
	return NULL;
}

void btf_unit_free(struct btf_unit *unit)
{
	if (!unit)
		return;
	while (unit->nr_blocks)
		free(unit->blocks[--unit->nr_blocks]);
	free(unit->blocks);
	map_clear(&unit->types, NULL);
	map_clear(&unit->prototypes, NULL);
	table_clear(&unit->own);
	if (unit->uses_kernel && !--kernel_users)
		table_clear(&kernel);
	free(unit);
}
