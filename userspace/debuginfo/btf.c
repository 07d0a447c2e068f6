// SPDX-License-Identifier: GPL-2.0
/* Opens the BTF of the kernel or of a module, and finds its types and functions by name. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "debuginfo/binary.h"
#include "debuginfo/btf_reader.h"
#include "kmod/lib/pattern.h"

#define SYSFS	"/sys/kernel/btf/"
#define ENUMS	(1 << BTF_KIND_ENUM | 1 << BTF_KIND_ENUM64)
#define POINTERS_MAX	16

/* The running kernel's BTF. It takes megabytes, so the readers of all modules share it. */
static struct table kernel;
static unsigned int kernel_users;
static struct btf_error kernel_error;

static const char *name_of(const struct table *table, u32 id)
{
	return name_at(table->btf, btf__type_by_id(table->btf, id)->name_off);
}

static u32 *chain_of(const struct table *table, const char *name)
{
	return &table->chains[hash_name(name) % table->nr_chains];
}

static void index_names(struct table *table)
{
	u32 id, end = btf_end_id(table->btf);

	table->nr_chains = end - table->first_id + 1;
	table->chains = xcalloc(table->nr_chains, sizeof(*table->chains));
	table->next = xcalloc(table->nr_chains, sizeof(*table->next));
	for (id = table->first_id; id < end; id++) {
		const char *name = name_of(table, id);
		u32 *chain = name ? chain_of(table, name) : NULL;

		if (!chain)
			continue;
		table->next[id - table->first_id] = *chain;
		*chain = id;
	}
}

/* Counts the types named @name whose kind is in the mask @kinds, and sets *@id to one of them. */
static unsigned int find(struct table *table, const char *name, u32 kinds, u32 *id)
{
	unsigned int count = 0;

	if (!table->chains)
		index_names(table);
	for (u32 at = *chain_of(table, name); at; at = table->next[at - table->first_id]) {
		const struct btf_type *raw = btf__type_by_id(table->btf, at);
		u32 kind = btf_kind(raw) < 32 ? 1U << btf_kind(raw) : 0;

		if (!(kinds & kind) || (kind & ENUMS && !btf_vlen(raw)) ||
		    strcmp(name_of(table, at), name))
			continue;
		*id = at;
		count++;
	}
	return count;
}

const struct prototype *btf_reader_prototype(struct btf_reader *reader, const char *name)
{
	const struct btf *btf = reader->table->btf;
	struct parameter *parameters;
	struct prototype *prototype;
	const struct btf_type *function, *raw;
	unsigned int i;
	u32 id;

	if (find(reader->table, name, 1 << BTF_KIND_FUNC, &id) != 1)
		return NULL;
	prototype = map_get(&reader->prototypes, id);
	if (prototype)
		return prototype;
	function = btf__type_by_id(btf, id);
	raw = btf__type_by_id(btf, function->type);
	if (!raw || !btf_is_func_proto(raw))
		return NULL;
	parameters = pool_alloc(&reader->pool, btf_vlen(raw), sizeof(*parameters));
	prototype = pool_alloc(&reader->pool, 1, sizeof(*prototype));
	prototype->name = name_at(btf, function->name_off);
	prototype->result = btf_reader_convert(reader, raw->type);
	prototype->parameters = parameters;
	for (i = 0; i < btf_vlen(raw) && btf_params(raw)[i].type; i++) {
		parameters[i].name = name_at(btf, btf_params(raw)[i].name_off);
		parameters[i].type = btf_reader_convert(reader, btf_params(raw)[i].type);
	}
	prototype->nr_parameters = i;
	prototype->variadic = i < btf_vlen(raw);
	map_put(&reader->prototypes, id, prototype);
	return prototype;
}

/* The kernel's build asks for the checks whenever its pahole is new enough to tag kfuncs. */
bool btf_reader_is_checked(struct btf_reader *reader)
{
	u32 id;

	return find(reader->uses_kernel ? &kernel : reader->table, "bpf_kfunc",
		    1 << BTF_KIND_DECL_TAG, &id);
}

/* pahole compares types by name, so the name must have only one definition. */
static bool has_one_meaning(struct btf_reader *reader, const struct type *type)
{
	const u32 kinds = 1 << BTF_KIND_STRUCT | 1 << BTF_KIND_UNION | ENUMS;

	for (int depth = 0; type && depth < POINTERS_MAX; depth++, type = type_target(type)) {
		u32 wanted = type->kind == TYPE_TYPEDEF ? 1 << BTF_KIND_TYPEDEF : kinds, id;
		unsigned int count = type->name ? find(reader->table, type->name, wanted, &id) : 0;

		if (type->name && reader->uses_kernel && reader->table != &kernel)
			count += find(&kernel, type->name, wanted, &id);
		if (count > 1)
			return false;
	}
	return !type;
}

const struct prototype *btf_reader_shared_prototype(struct btf_reader *reader, const char *name)
{
	const struct prototype *first = btf_reader_prototype(reader, name);
	struct parameter *parameters;
	struct prototype *shared;

	if (!first || !has_one_meaning(reader, first->result))
		return NULL;
	parameters = pool_alloc(&reader->pool, first->nr_parameters, sizeof(*parameters));
	for (unsigned int i = 0; i < first->nr_parameters; i++) {
		parameters[i].type = first->parameters[i].type;
		if (!has_one_meaning(reader, parameters[i].type))
			return NULL;
	}
	shared = pool_alloc(&reader->pool, 1, sizeof(*shared));
	*shared = *first;
	shared->parameters = parameters;
	return shared;
}

const struct type *btf_reader_type(struct btf_reader *reader, const char *name)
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
		return btf_reader_convert(reader, 0);
	while (strncmp(name, tags[i].prefix, strlen(tags[i].prefix)))
		i++;
	name += strlen(tags[i].prefix);
	count = find(reader->table, name, tags[i].kinds, &id);
	if (!count && reader->uses_kernel)
		count = find(&kernel, name, tags[i].kinds, &id);
	if (!count && gcc_spelling(name))
		return btf_reader_type(reader, gcc_spelling(name));
	return count == 1 ? btf_reader_convert(reader, id) : NULL;
}

static bool is_percpu(struct table *table, u32 variable)
{
	const struct btf_type *section;
	u32 id;

	if (!find(table, PERCPU_SECTION, 1 << BTF_KIND_DATASEC, &id))
		return false;
	section = btf__type_by_id(table->btf, id);
	for (unsigned int i = 0; i < btf_vlen(section); i++) {
		if (btf_var_secinfos(section)[i].type == variable)
			return true;
	}
	return false;
}

const struct type *btf_reader_variable(struct btf_reader *reader, const char *name, bool *percpu)
{
	u32 id;

	if (find(reader->table, name, 1 << BTF_KIND_VAR, &id) != 1)
		return NULL;
	*percpu = is_percpu(reader->table, id);
	return btf_reader_convert(reader, btf__type_by_id(reader->table->btf, id)->type);
}

/* The index of the constant @name in @raw, or -1 if it has none or is no enum. */
static int enumerator_index(const struct btf *btf, const struct btf_type *raw, const char *name)
{
	const struct wide_enumerator *wide = (const void *)(raw + 1);
	bool is_wide = btf_kind(raw) == BTF_KIND_ENUM64;

	for (int i = 0; (is_wide || btf_is_enum(raw)) && i < btf_vlen(raw); i++) {
		if (!strcmp(name_at(btf, is_wide ? wide[i].name_off : btf_enum(raw)[i].name_off) ?:
			    "", name))
			return i;
	}
	return -1;
}

const struct type *btf_reader_enumerator(struct btf_reader *reader, const char *name, u64 *value)
{
	const struct table *table = reader->table;
	const struct type *found = NULL;

	/* The image's own types have the highest ids, and hide those of the kernel. */
	for (u32 id = btf_end_id(table->btf) - 1; id && !(found && id == table->first_id - 1);
	     id--) {
		int index = enumerator_index(table->btf, btf__type_by_id(table->btf, id), name);
		const struct type *type = index < 0 ? NULL : btf_reader_convert(reader, id);

		if (!type || !type->enumerators)
			continue;
		if (found && *value != type->enumerators[index].value)
			return NULL;
		*value = type->enumerators[index].value;
		found = type;
	}
	return found;
}

/* Returns the .BTF section, or NULL. Sets *@has_base if there is a .BTF.base section too. */
static const Elf_Data *find_btf_section(Elf *elf, bool *has_base)
{
	const Elf_Data *data = NULL;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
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
	free(table->chains);
	free(table->next);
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

static void diagnose_raw(struct btf_error *error, const char *image, const char *path)
{
	FILE *file = fopen(path, "re");
	struct stat status;

	if (!file)
		return;
	if (!fstat(fileno(file), &status)) {
		char *data __free(free) = xcalloc(status.st_size + 1, 1);

		btf_diagnose(error, image, data, fread(data, 1, status.st_size, file));
	}
	fclose(file);
}

static bool use_kernel(struct btf_reader *reader, struct btf_error *error)
{
	static const char path[] = SYSFS "vmlinux";

	if (!kernel.btf && !kernel_error.advice && !table_fill(&kernel, btf__parse_raw(path)))
		diagnose_raw(&kernel_error, KFT_KERNEL_NAME, path);
	if (!kernel.btf) {
		*error = kernel_error;
		error->of_kernel = true;
		return false;
	}
	kernel_users++;
	reader->uses_kernel = true;
	return true;
}

static void open_loaded(struct btf_reader *reader, const char *image, struct btf_error *error)
{
	char *path __free(free) = xasprintf(SYSFS "%s", image);

	if (!access(path, R_OK) && use_kernel(reader, error) &&
	    !table_fill(&reader->own, btf__parse_raw_split(path, kernel.btf)))
		diagnose_raw(error, image, path);
}

/*
 * A module's BTF is "split": it extends the kernel's, and reads as nonsense on top of any other. If
 * the file has .BTF.base, an outline of the kernel types that it uses, it extends that, and only a
 * newer libbpf can relocate it onto the running kernel's.
 */
static void open_elf(struct btf_reader *reader, const char *image, const char *path, Elf *elf,
		     struct btf_error *error)
{
	bool has_base = false, split;
	const Elf_Data *data = find_btf_section(elf, &has_base);

	if (!data || !data->d_buf)
		return;
	split = has_base || btf_is_split(data->d_buf, data->d_size);
	if (split && !strcmp(image, KFT_KERNEL_NAME))
		return;
	if (has_base && !libbpf_has_distilled_base) {
		btf_error_too_new(error, image, "a distilled base (.BTF.base)");
		return;
	}
	if (split && !use_kernel(reader, error))
		return;
	if (!table_fill(&reader->own, btf__parse_elf_split(path, split ? kernel.btf : NULL)))
		btf_diagnose(error, image, data->d_buf, data->d_size);
}

static void open_file(struct btf_reader *reader, const char *image, const char *path,
		      struct btf_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	open_elf(reader, image, path, elf, error);
	elf_end(elf);
	close(fd);
}

struct btf_reader *btf_reader_open(const char *image, const char *elf_path, struct btf_error *error)
{
	struct btf_reader *reader = xcalloc(1, sizeof(*reader));

	libbpf_set_print(NULL);
	*error = (struct btf_error){ 0 };
	reader->table = &reader->own;
	if (elf_path)
		open_file(reader, image, elf_path, error);
	else if (strcmp(image, KFT_KERNEL_NAME))
		open_loaded(reader, image, error);
	else if (use_kernel(reader, error))
		reader->table = &kernel;
	if (reader->table->btf)
		return reader;
	btf_reader_free(reader);
	return NULL;
}

void btf_reader_free(struct btf_reader *reader)
{
	if (!reader)
		return;
	pool_free(&reader->pool);
	map_clear(&reader->types, NULL);
	map_clear(&reader->prototypes, NULL);
	table_clear(&reader->own);
	if (reader->uses_kernel && !--kernel_users)
		table_clear(&kernel);
	free(reader);
}
