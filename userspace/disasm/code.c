// SPDX-License-Identifier: GPL-2.0
/* Reads the sections, relocations and function symbols of a module or the kernel. */
#include <gelf.h>

#include "base/array.h"
#include "base/message.h"
#include "disasm/code.h"
#include "kmod/lib/pattern.h"

struct object {
	Elf *elf;
	struct section *sections;
	size_t nr_sections;
	Elf_Data *symbols;
	Elf_Data *large_indexes;	/* extended section indexes, for 65,280 sections or more */
	size_t strings;
	bool is_linked;		/* it is a kernel, whose symbols have addresses */
};

static const char *read_sections(struct object *object)
{
	size_t names;

	if (elf_getshdrnum(object->elf, &object->nr_sections) ||
	    elf_getshdrstrndx(object->elf, &names))
		return elf_errmsg(-1);
	object->sections = xcalloc(object->nr_sections, sizeof(struct section));
	for (size_t i = 0; i < object->nr_sections; i++) {
		struct section *section = &object->sections[i];
		Elf_Scn *scn = elf_getscn(object->elf, i);
		const Elf_Data *data;
		GElf_Shdr header;

		if (!gelf_getshdr(scn, &header))
			return elf_errmsg(-1);
		section->index = i;
		section->address = object->is_linked ? header.sh_addr : 0;
		section->name = elf_strptr(object->elf, names, header.sh_name) ?: "";
		if (header.sh_type == SHT_SYMTAB) {
			object->symbols = elf_getdata(scn, NULL);
			object->strings = header.sh_link;
		} else if (header.sh_type == SHT_SYMTAB_SHNDX) {
			object->large_indexes = elf_getdata(scn, NULL);
		}
		if (header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_ALLOC) ||
		    !header.sh_size)
			continue;
		data = elf_rawdata(scn, NULL);
		if (!data || !data->d_buf)
			return "a section lies outside the file";
		section->bytes = data->d_buf;
		section->size = data->d_size;
		section->executable = header.sh_flags & SHF_EXECINSTR;
	}
	return object->symbols ? NULL : "it has no symbol table";
}

/* Returns the symbol's name, or NULL if there is no such symbol. */
static const char *read_symbol(const struct object *object, size_t index, GElf_Sym *symbol,
			       size_t *section)
{
	Elf32_Word large = 0;

	if (!gelf_getsymshndx(object->symbols, object->large_indexes, (int)index, symbol, &large))
		return NULL;
	*section = symbol->st_shndx == SHN_XINDEX ? large :
		   symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : SHN_UNDEF;
	if (*section >= object->nr_sections)
		return NULL;
	return elf_strptr(object->elf, object->strings, symbol->st_name);
}

static int by_offset(const void *a, const void *b)
{
	return ascending(((const struct relocation *)a)->offset,
			 ((const struct relocation *)b)->offset);
}

static const char *read_relocations(struct object *object, Elf_Scn *scn)
{
	struct section *section;
	GElf_Shdr header;
	GElf_Rela entry;
	Elf_Data *data;

	if (!gelf_getshdr(scn, &header) || header.sh_type != SHT_RELA ||
	    header.sh_info >= object->nr_sections || !object->sections[header.sh_info].size)
		return NULL;
	section = &object->sections[header.sh_info];
	data = elf_getdata(scn, NULL);
	if (!data)
		return "its relocations lie outside the file";
	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		struct relocation relocation = { .offset = entry.r_offset };
		GElf_Sym symbol;
		const char *name = read_symbol(object, GELF_R_SYM(entry.r_info), &symbol,
					       &relocation.to.section);

		if (!name || entry.r_offset >= section->size)
			return "a relocation is damaged";
		if (!GELF_R_TYPE(entry.r_info))
			continue;
		relocation.to.symbol = relocation.to.section ? NULL : name;
		relocation.to.offset = symbol.st_value + (u64)entry.r_addend;
		array_add(section->relocations, section->nr_relocations, relocation);
	}
	array_sort(section->relocations, section->nr_relocations, by_offset);
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct routine *a = left, *b = right;

	return ascending(a->section, b->section) ?: ascending(a->start, b->start) ?:
	       ascending(a->symbol, b->symbol);
}

static bool is_padding(const char *name)
{
	return !strncmp(name, "__pfx_", 6) || !strncmp(name, "__cfi_", 6);
}

static const char *read_funcs(const struct object *object, struct code *code)
{
	size_t unit = 1;

	for (size_t i = 1; i < object->symbols->d_size / sizeof(Elf64_Sym); i++) {
		struct routine func = { .symbol = i };
		GElf_Sym symbol;
		const char *name = read_symbol(object, i, &symbol, &func.section);
		const struct section *section;

		if (!name)
			return "a symbol is damaged";
		section = &object->sections[func.section];
		unit += GELF_ST_TYPE(symbol.st_info) == STT_FILE;
		/* The kernel's thunks for returns and indirect calls have no type. */
		if ((GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     (!symbol.st_size || strncmp(name, "__x86_", 6))) ||
		    !section->executable || !*name || is_padding(name))
			continue;
		symbol.st_value -= section->address;
		if (symbol.st_value > section->size ||
		    symbol.st_size > section->size - symbol.st_value)
			return "a function lies outside its section";
		func.name = make_plain(xstrdup(name));
		func.start = symbol.st_value;
		func.size = symbol.st_size ?: section->size - symbol.st_value;
		func.unit = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? unit : 0;
		array_add(code->routines, code->count, func);
	}
	if (!code->count)
		return "it has no code; a file of debug info alone will not do";
	qsort(code->routines, code->count, sizeof(struct routine), by_address);
	return NULL;
}

/* Marks all but the first symbol at an address as aliases, since the kernel shows the first. */
static void join_aliases(struct code *code)
{
	struct routine *last = NULL;

	for (size_t i = 0; i < code->count; i++) {
		struct routine *func = &code->routines[i];

		if (last && last->section == func->section) {
			func->alias = last->start == func->start;
			if (!func->alias && last->size > func->start - last->start)
				last->size = func->start - last->start;
		}
		if (!func->alias)
			last = func;
		func->whole = last;
	}
}

/*
 * Finds the function that the cold part @part belongs to. A static one of the same source file wins
 * over a global one. Stripping merges the files, so the nearest symbol before @part wins.
 */
static void join_cold_part(struct routine *const *by_name, size_t count, struct routine *part)
{
	size_t size = kft_cold_prefix(part->name), i;
	const struct routine *best = NULL;

	if (!size)
		return;
	array_bisect(i, count, strncmp(by_name[i]->name, part->name, size) < 0);
	for (; i < count && !strncmp(by_name[i]->name, part->name, size); i++) {
		const struct routine *func = by_name[i];

		if ((func->unit && func->unit != part->unit) || func->name[size])
			continue;
		if (!best || (func->symbol < part->symbol &&
			      (best->symbol > part->symbol || best->symbol < func->symbol)))
			best = func;
	}
	if (best)
		part->whole = best->whole;
}

static int by_name_and_address(const void *left, const void *right)
{
	const struct routine *a = *(struct routine *const *)left;
	const struct routine *b = *(struct routine *const *)right;

	return strcmp(a->name, b->name) ?: by_address(a, b);
}

static void join_cold_parts(struct code *code)
{
	struct routine **by_name __free(free) = xcalloc(code->count, sizeof(struct routine *));

	for (size_t i = 0; i < code->count; i++)
		by_name[i] = &code->routines[i];
	array_sort(by_name, code->count, by_name_and_address);
	for (size_t i = 0; i < code->count; i++) {
		if (!code->routines[i].alias)
			join_cold_part(by_name, code->count, &code->routines[i]);
	}
	/* An empty cold part is an alias of the next symbol, so @whole may need a second step. */
	for (size_t i = 0; i < code->count; i++) {
		struct routine *func = &code->routines[i], *whole = func->whole->whole;

		func->whole = whole->whole == whole ? whole : func;
	}
}

struct routine *code_func_at(const struct code *code, const struct code_address *at)
{
	struct routine *func = code->routines;
	size_t next;

	array_bisect(next, code->count, (ascending(func[next].section, at->section) ?:
					 ascending(func[next].start, at->offset)) <= 0);
	if (!next || at->symbol)
		return NULL;
	for (func += next - 1; func->alias;)
		func--;
	if (func->section != at->section || at->offset - func->start >= func->size)
		return NULL;
	return func;
}

const struct section *code_section(const struct code *code, const char *name)
{
	for (size_t i = 0; i < code->nr_sections; i++) {
		if (code->sections[i].size && !strcmp(code->sections[i].name, name))
			return &code->sections[i];
	}
	return NULL;
}

u64 code_address_of(const struct code *code, const struct code_address *at)
{
	const struct section *section = &code->sections[at->section];

	return section->executable ? section->address + at->offset : 0;
}

struct routine *code_func_at_address(const struct code *code, u64 address)
{
	for (size_t i = 0; address && i < code->nr_sections; i++) {
		struct code_address at = { NULL, i, address - code->sections[i].address };

		if (code->sections[i].executable && at.offset < code->sections[i].size)
			return code_func_at(code, &at);
	}
	return NULL;
}

u64 code_pointer_at(const struct code *code, const struct section *table, u64 offset)
{
	const struct relocation *relocation = relocation_in(table, offset, offset + 1);
	int distance;

	if (table->nr_relocations)
		return relocation ? code_address_of(code, &relocation->to) : 0;
	memcpy(&distance, table->bytes + offset, sizeof(distance));
	return table->address + offset + (u64)(s64)distance;
}

/* Returns what is wrong with the file, or NULL. @code needs no descriptor afterwards. */
static const char *read_binary(const struct binary *binary, struct code *code)
{
	struct object object = {
		.elf = elf_begin(binary->fd, ELF_C_READ_MMAP, NULL),
		.is_linked = !binary->is_module,
	};
	const char *why = read_sections(&object);

	code->elf = object.elf;
	code->sections = object.sections;
	code->nr_sections = object.sections ? object.nr_sections : 0;
	code->architecture = binary->architecture;
	for (Elf_Scn *scn = NULL; !why && (scn = elf_nextscn(object.elf, scn));)
		why = object.is_linked ? NULL : read_relocations(&object, scn);
	why = why ?: read_funcs(&object, code);
	if (why)
		return why;
	join_aliases(code);
	join_cold_parts(code);
	return NULL;
}

struct code *code_read(const char *path)
{
	struct code *code = xcalloc(1, sizeof(*code));
	const char *why;
	struct binary *binary = binary_probe(path, &why);

	code->path = xstrdup(shown(path));
	if (binary) {
		code->module = make_plain(xstrdup(binary->image));
		code->build_id = binary->build_id ? xstrdup(binary->build_id) : NULL;
		why = binary->is_module ? read_binary(binary, code) :
					  "it is not a kernel module; give --static a .ko file";
	}
	binary_close(binary);
	if (why)
		complain("cannot read %s: %s", code->path, why);
	else if (!code_find_calls(code, code->architecture, code->sections, code->nr_sections))
		return code;
	code_free(code);
	return NULL;
}

struct code *code_open(const struct binary *binary, const char **why)
{
	const struct binary *with_code = binary->has_code ? binary : binary->stripped;
	struct code *code = xcalloc(1, sizeof(*code));

	*why = with_code ? read_binary(with_code, code) :
			   "only its debug info was found; give --debuginfo the stripped file too";
	if (*why) {
		code_free(code);
		return NULL;
	}
	for (size_t i = 0; i < code->nr_sections; i++) {
		if (code->sections[i].executable || !binary->is_module)
			code->sections[i].address = binary_section(binary, code->sections[i].name);
	}
	code_mark_hookable(code, code->architecture, code->sections, code->nr_sections);
	return code;
}

void code_free(struct code *code)
{
	for (size_t i = 0; i < code->count; i++) {
		struct routine *func = &code->routines[i];

		for (size_t j = 0; j < func->nr_call_insns; j++)
			free(func->call_insns[j].name);
		free(func->call_insns);
		free(func->name);
	}
	for (size_t i = 0; i < code->nr_sections; i++)
		free(code->sections[i].relocations);
	free(code->sections);
	elf_end(code->elf);
	free(code->routines);
	free(code->path);
	free(code->module);
	free(code->build_id);
	free(code);
}
