// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "kmod/pattern.h"
#include "types/btf.h"

#define SYSFS		"/sys/kernel/btf/"
#define MAX_DEPTH	64

struct entry {
	const char *name;
	u32 id;
};

/* One blob of BTF, and its own named types, which are sorted when first needed. */
struct table {
	struct btf *btf;
	u32 first_id;
	struct entry *entries;
	size_t count;
};

struct btf_unit {
	struct table own;
	struct table *table;	/* @own, or the running kernel's */
	bool uses_kernel;
	struct map types, prototypes;	/* by id */
	void **blocks;
	size_t nr_blocks;
};

struct pointer {
	struct type type;
	struct btf_unit *unit;
	u32 target_id;
};

/* Megabytes that the units of all modules extend. */
static struct table kernel;
static unsigned int kernel_users;

static const struct type void_type = { .kind = TYPE_VOID, .name = "void", .align = 1 };
static const struct type broken_type = { .kind = TYPE_OPAQUE, .align = 1 };

static const struct type *convert(struct btf_unit *unit, u32 id, unsigned int depth);

static void *allocate(struct btf_unit *unit, size_t count, size_t size)
{
	unit->blocks = grow(unit->blocks, unit->nr_blocks, sizeof(*unit->blocks));
	unit->blocks[unit->nr_blocks] = xcalloc(count ?: 1, size);
	return unit->blocks[unit->nr_blocks++];
}

static const char *name_at(const struct btf *btf, u32 offset)
{
	const char *name = btf__name_by_offset(btf, offset);

	return name && *name ? name : NULL;
}

static const struct type *load_target(const struct type *type)
{
	const struct pointer *pointer = (const struct pointer *)type;

	return convert(pointer->unit, pointer->target_id, 0);
}

static bool points_to_user(const struct btf *btf, const struct btf_type *raw)
{
	unsigned int depth;

	for (depth = 0; depth < MAX_DEPTH; depth++) {
		raw = btf__type_by_id(btf, raw->type);
		if (!raw || !btf_is_mod(raw))
			break;
		if (btf_is_type_tag(raw) && !strcmp(name_at(btf, raw->name_off) ?: "", "user"))
			return true;
	}
	return false;
}

static void fill_scalar(struct type *type, enum type_kind kind, u32 size)
{
	type->kind = kind;
	type->size = size;
	type->align = size & -size ?: 1;
}

static void fill_enum(struct btf_unit *unit, struct type *type, const struct btf_type *raw)
{
	struct enumerator *values = allocate(unit, btf_vlen(raw), sizeof(*values));
	const struct btf *btf = unit->table->btf;
	unsigned int i;

	fill_scalar(type, TYPE_ENUM, raw->size);
	type->is_signed = btf_kflag(raw);
	type->count = btf_vlen(raw);
	type->enumerators = values;
	for (i = 0; i < type->count; i++) {
		if (btf_is_enum64(raw)) {
			values[i].name = name_at(btf, btf_enum64(raw)[i].name_off) ?: "";
			values[i].value = btf_enum64_value(&btf_enum64(raw)[i]);
		} else {
			s64 value = btf_enum(raw)[i].val;

			values[i].name = name_at(btf, btf_enum(raw)[i].name_off) ?: "";
			values[i].value = type->is_signed ? (u64)value : (u32)value;
		}
	}
}

/* Before BTF had a flag for it, a bit-field's width was in its integer type. */
static void read_old_bit_field(const struct btf *btf, u32 id, struct member *member)
{
	const struct btf_type *raw = btf__type_by_id(btf, id);

	if (raw && btf_is_int(raw) && btf_int_bits(raw) != raw->size * 8) {
		member->bit_size = btf_int_bits(raw);
		member->bit_offset += btf_int_offset(raw);
	}
}

/* A record that only looks packed, because one of its members is, may need a whole word. */
static u64 most_align(const struct type *type)
{
	type = type_plain(type);
	while (type->kind == TYPE_ARRAY)
		type = type_plain(type->target);
	return type->members && type->align < 8 ? 8 : type->align;
}

/* Whether natural alignment fails to explain padding that ends at a multiple of 16 bytes. */
static bool is_overpadded(const struct type *type)
{
	u64 end = 0, align = type->align, i;

	if (type->size % 16 || type->align >= 16)
		return false;
	for (i = 0; i < type->count; i++) {
		const struct member *member = &type->members[i];
		u64 start = member->bit_offset;
		u64 after = start + (member->bit_size ?: 8 * member->type->size);

		if (member->type->overpadded ||
		    (!(start % 128) && start >= end + 8 * most_align(member->type)))
			return true;
		if (most_align(member->type) > align)
			align = most_align(member->type);
		if (after > end)
			end = after;
	}
	return 8 * type->size >= end + 8 * align;
}

/* BTF has no attributes, so a record counts as packed only where its layout shows it. */
static void fill_record(struct btf_unit *unit, struct type *type, const struct btf_type *raw,
			unsigned int depth)
{
	struct member *members = allocate(unit, btf_vlen(raw), sizeof(*members));
	const struct btf *btf = unit->table->btf;
	bool packed = false;
	unsigned int i;

	type->kind = btf_is_struct(raw) ? TYPE_STRUCT : TYPE_UNION;
	type->size = raw->size;
	type->count = btf_vlen(raw);
	type->members = members;
	for (i = 0; i < type->count; i++) {
		const struct btf_member *from = &btf_members(raw)[i];
		struct member *member = &members[i];

		member->name = name_at(btf, from->name_off);
		member->type = convert(unit, from->type, depth + 1);
		member->bit_offset = btf_member_bit_offset(raw, i);
		member->bit_size = btf_member_bitfield_size(raw, i);
		if (!btf_kflag(raw))
			read_old_bit_field(btf, from->type, member);
		if (!member->bit_size && member->bit_offset / 8 % member->type->align)
			packed = true;
		if (member->type->align > type->align)
			type->align = member->type->align;
	}
	type->overpadded = is_overpadded(type);
	if (packed || type->size % type->align)
		type->align = 1;
}

static void fill_wrapper(struct type *type, enum type_kind kind, const struct type *target)
{
	type->kind = kind;
	type->target = target;
	type->size = target->size;
	type->align = target->align;
	type->overpadded = target->overpadded;
}

static const struct type *make(struct btf_unit *unit, const struct btf_type *raw,
			       unsigned int depth)
{
	struct pointer *made = allocate(unit, 1, sizeof(*made));
	const struct btf *btf = unit->table->btf;
	struct type *type = &made->type;

	*type = broken_type;
	type->name = name_at(btf, raw->name_off);
	switch (btf_kind(raw)) {
	case BTF_KIND_INT:
		fill_scalar(type, btf_int_encoding(raw) & BTF_INT_BOOL ? TYPE_BOOL : TYPE_INTEGER,
			    raw->size);
		type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
		type->is_char = type->name && !strcmp(type->name, "char");
		break;
	case BTF_KIND_FLOAT:
		fill_scalar(type, TYPE_FLOAT, raw->size);
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		if (btf_vlen(raw))
			fill_enum(unit, type, raw);
		break;
	case BTF_KIND_PTR:
		fill_scalar(type, TYPE_POINTER, sizeof(u64));
		type->is_user = points_to_user(btf, raw);
		type->load = load_target;
		made->unit = unit;
		made->target_id = raw->type;
		break;
	case BTF_KIND_ARRAY:
		fill_wrapper(type, TYPE_ARRAY, convert(unit, btf_array(raw)->type, depth + 1));
		type->count = btf_array(raw)->nelems;
		type->size *= type->count;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		fill_record(unit, type, raw, depth);
		break;
	case BTF_KIND_TYPEDEF:
		fill_wrapper(type, TYPE_TYPEDEF, convert(unit, raw->type, depth + 1));
		break;
	case BTF_KIND_CONST:
		fill_wrapper(type, TYPE_CONST, convert(unit, raw->type, depth + 1));
		break;
	case BTF_KIND_VOLATILE:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		return convert(unit, raw->type, depth + 1);
	case BTF_KIND_FUNC_PROTO:
		type->kind = TYPE_FUNCTION;
		type->target = convert(unit, raw->type, depth + 1);
		break;
	}
	return type;
}

static const struct type *convert(struct btf_unit *unit, u32 id, unsigned int depth)
{
	const struct btf_type *raw = btf__type_by_id(unit->table->btf, id);
	const struct type *type = id ? map_get(&unit->types, id) : &void_type;

	if (type)
		return type;
	if (!raw || depth > MAX_DEPTH)
		return &broken_type;
	/* Only damaged BTF has a type that contains itself, and that finds this one. */
	map_put(&unit->types, id, (void *)&broken_type);
	type = make(unit, raw, depth);
	map_put(&unit->types, id, (void *)type);
	return type;
}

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
	parameters = allocate(unit, btf_vlen(raw), sizeof(*parameters));
	prototype = allocate(unit, 1, sizeof(*prototype));
	prototype->name = name_at(btf, function->name_off);
	prototype->result = convert(unit, raw->type, 0);
	prototype->parameters = parameters;
	prototype->is_clone = strchr(name, '.');
	for (i = 0; i < btf_vlen(raw) && btf_params(raw)[i].type; i++) {
		parameters[i].name = name_at(btf, btf_params(raw)[i].name_off);
		parameters[i].type = convert(unit, btf_params(raw)[i].type, 0);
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
		return &void_type;
	while (strncmp(name, tags[i].prefix, strlen(tags[i].prefix)))
		i++;
	name += strlen(tags[i].prefix);
	count = find(unit->table, name, tags[i].kinds, &id);
	if (!count && unit->uses_kernel)
		count = find(&kernel, name, tags[i].kinds, &id);
	return count == 1 ? convert(unit, id, 0) : NULL;
}

const struct type *btf_unit_variable(struct btf_unit *unit, const char *name)
{
	u32 id;

	if (find(unit->table, name, 1 << BTF_KIND_VAR, &id) != 1)
		return NULL;
	return convert(unit, btf__type_by_id(unit->table->btf, id)->type, 0);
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
