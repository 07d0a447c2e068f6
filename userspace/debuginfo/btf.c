// SPDX-License-Identifier: GPL-2.0
/* Opens the BTF of the kernel or of a module, and finds its types and functions by name. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "debuginfo/binary.h"
#include "debuginfo/btf_unit.h"
#include "kmod/lib/pattern.h"

#define SYSFS	"/sys/kernel/btf/"
#define ENUMS	(1 << BTF_KIND_ENUM | 1 << BTF_KIND_ENUM64)

/* The running kernel's BTF. It takes megabytes, so the readers of all modules share it. */
static struct table kernel;
static unsigned int kernel_users;
static struct btf_fault kernel_fault;

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void index_names(struct table *table)
{
	u32 id, end = btf_end_id(table->btf);

	table->entries = xcalloc(end - table->first_id + 1, sizeof(*table->entries));
	for (id = table->first_id; id < end; id++) {
		const char *name = name_at(table->btf, btf__type_by_id(table->btf, id)->name_off);

		if (name)
			table->entries[table->count++] = (struct entry){ name, id };
	}
	qsort(table->entries, table->count, sizeof(*table->entries), by_name);
}

/* Counts the types named @name whose kind is in the mask @kinds, and sets *@id to one of them. */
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
		u32 kind = btf_kind(raw) < 32 ? 1U << btf_kind(raw) : 0;

		if (!(kinds & kind) || (kind & ENUMS && !btf_vlen(raw)))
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
		{ "enum ", ENUMS },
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

/* Returns the .BTF section, or NULL. Sets *@has_base if there is a .BTF.base section too. */
static const Elf_Data *find_btf_section(Elf *elf, bool *has_base)
{
	const Elf_Data *data = NULL;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = section_name(elf, section, &header) ?: "";

		if (!strcmp(name, ".BTF"))
			data = elf_getdata(section, NULL);
		*has_base |= !strcmp(name, ".BTF.base");
	}
	return data;
}

static void table_clear(struct table *table)
{
	btf__free(table->btf);
	free(table->entries);
	*table = (struct table){ 0 };
}

/* Takes over @parsed, which a parser of libbpf returned. Returns whether it is usable. */
static bool table_fill(struct table *table, struct btf *parsed)
{
	const struct btf *base;

	table->btf = btf_or_null(parsed);
	if (!table->btf)
		return false;
	base = btf__base_btf(table->btf);
	table->first_id = base ? btf_end_id(base) : 1;
	if (btf_misread_type(table->btf, table->first_id))
		table_clear(table);
	return table->btf;
}

static void explain_raw(struct btf_fault *fault, const char *image, const char *path)
{
	FILE *file = fopen(path, "re");
	struct stat status;

	if (!file)
		return;
	if (!fstat(fileno(file), &status)) {
		char *data = xcalloc(status.st_size + 1, 1);

		btf_explain(fault, image, data, fread(data, 1, status.st_size, file));
		free(data);
	}
	fclose(file);
}

static bool use_kernel(struct btf_unit *unit, struct btf_fault *fault)
{
	static const char path[] = SYSFS "vmlinux";

	if (!kernel.btf && !kernel_fault.cure && !table_fill(&kernel, btf__parse_raw(path)))
		explain_raw(&kernel_fault, KFT_KERNEL_NAME, path);
	if (!kernel.btf) {
		*fault = kernel_fault;
		fault->of_kernel = true;
		return false;
	}
	kernel_users++;
	unit->uses_kernel = true;
	return true;
}

static void open_loaded(struct btf_unit *unit, const char *image, struct btf_fault *fault)
{
	char *path = xasprintf(SYSFS "%s", image);

	if (!access(path, R_OK) && use_kernel(unit, fault) &&
	    !table_fill(&unit->own, btf__parse_raw_split(path, kernel.btf)))
		explain_raw(fault, image, path);
	free(path);
}

/*
 * A module's BTF is "split": it extends the kernel's, and reads as nonsense on top of any other. If
 * the file has .BTF.base, an outline of the kernel types that it uses, it extends that, and only a
 * newer libbpf can relocate it onto the running kernel's.
 */
static void open_elf(struct btf_unit *unit, const char *image, const char *path, Elf *elf,
		     struct btf_fault *fault)
{
	bool has_base = false, split;
	const Elf_Data *data = find_btf_section(elf, &has_base);

	if (!data || !data->d_buf)
		return;
	split = has_base || btf_is_split(data->d_buf, data->d_size);
	if (split && !strcmp(image, KFT_KERNEL_NAME))
		return;
	if (has_base && !libbpf_has_distilled_base) {
		btf_blame_library(fault, image, "a distilled base (.BTF.base)");
		return;
	}
	if (split && !use_kernel(unit, fault))
		return;
	if (!table_fill(&unit->own, btf__parse_elf_split(path, split ? kernel.btf : NULL)))
		btf_explain(fault, image, data->d_buf, data->d_size);
}

static void open_file(struct btf_unit *unit, const char *image, const char *path,
		      struct btf_fault *fault)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	open_elf(unit, image, path, elf, fault);
	elf_end(elf);
	close(fd);
}

struct btf_unit *btf_unit_open(const char *image, const char *elf_path, struct btf_fault *fault)
{
	struct btf_unit *unit = xcalloc(1, sizeof(*unit));

	libbpf_set_print(NULL);
	*fault = (struct btf_fault){ 0 };
	unit->table = &unit->own;
	if (elf_path)
		open_file(unit, image, elf_path, fault);
	else if (strcmp(image, KFT_KERNEL_NAME))
		open_loaded(unit, image, fault);
	else if (use_kernel(unit, fault))
		unit->table = &kernel;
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
