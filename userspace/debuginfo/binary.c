// SPDX-License-Identifier: GPL-2.0
/* Opens the ELF file of the kernel or of a module, and indexes its function symbols. */
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "debuginfo/binary.h"
#include "debuginfo/decompress.h"
#include "debuginfo/sections.h"
#include "kmod/lib/pattern.h"

struct func_symbol {
	const char *name;
	Dwarf_Addr address;
	u64 size;
	bool init;		/* in a section that is freed after loading or booting */
};

char *notes_build_id(const u8 *notes, size_t size)
{
	Elf64_Nhdr note;

	for (u64 at = 0; at + sizeof(note) <= size;) {
		u64 name = at + sizeof(note), id;
		char *text;

		memcpy(&note, notes + at, sizeof(note));
		id = name + ((note.n_namesz + 3ULL) & ~3ULL);
		at = id + ((note.n_descsz + 3ULL) & ~3ULL);
		if (id + note.n_descsz > size)
			break;
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != 4 || !note.n_descsz ||
		    memcmp(notes + name, "GNU", 4))
			continue;
		text = xcalloc(note.n_descsz + 1ULL, 2);
		for (size_t i = 0; i < note.n_descsz; i++)
			sprintf(text + 2 * i, "%02x", notes[id + i]);
		return text;
	}
	return NULL;
}

char *binary_name(const char *path)
{
	char *name = xstrdup(basename(path));

	*strchrnul(name, '.') = '\0';
	for (char *at = name; (at = strchr(at, '-'));)
		*at = '_';
	return name;
}

/* The first word of the value of @key, which ends in '='. */
static char *modinfo_word(const Elf_Data *data, const char *key)
{
	const char *at = data->d_buf, *end = at + data->d_size, *stop;
	size_t size = strlen(key);

	for (; (stop = memchr(at, 0, end - at)); at = stop + 1) {
		if (!strncmp(at, key, size))
			return xasprintf("%.*s", (int)strcspn(at + size, " "), at + size);
	}
	return NULL;
}

const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(section, header))
		return NULL;
	return elf_strptr(elf, names, header->sh_name);
}

Dwarf_Addr binary_section(const struct binary *binary, const char *name)
{
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(binary->module, &bias);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		const char *found = section_name(elf, section, &header);

		if (found && !strcmp(found, name))
			return header.sh_addr + bias;
	}
	return 0;
}

static void read_section(struct binary *binary, Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	const char *name = section_name(elf, section, &header);
	const Elf_Data *data;

	if (!name || header.sh_type == SHT_NOBITS)
		return;
	binary->has_code |= !!(header.sh_flags & SHF_EXECINSTR);
	if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
		binary->has_dwarf = true;
	if (header.sh_type != SHT_NOTE && strcmp(name, ".modinfo") &&
	    strcmp(name, ".gnu_debuglink"))
		return;
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return;
	if (header.sh_type == SHT_NOTE) {
		binary->build_id = binary->build_id ?: notes_build_id(data->d_buf, data->d_size);
	} else if (!strcmp(name, ".gnu_debuglink")) {
		if (!binary->debuglink && memchr(data->d_buf, 0, data->d_size))
			binary->debuglink = xstrdup(data->d_buf);
	} else if (binary->is_module) {
		binary->image = binary->image ?: modinfo_word(data, "name=");
		binary->release = binary->release ?: modinfo_word(data, "vermagic=");
	}
}

static const char *identify(struct binary *binary, Elf *elf)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return "it is not an ELF file";
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64))
		return "it is for neither x86-64 nor arm64";
	if (!elf_nextscn(elf, NULL))
		return "it is cut short, or has no sections";
	binary->architecture = header.e_machine == EM_X86_64 ? ARCH_X86_64 : ARCH_ARM64;
	binary->is_module = header.e_type == ET_REL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		read_section(binary, elf, section);
	if (!binary->is_module)
		binary->image = xstrdup(KFT_KERNEL_NAME);
	else if (!binary->image)
		binary->image = binary_name(binary->path);
	return NULL;
}

struct binary *binary_probe(const char *path, const char **why)
{
	int fd = decompress_open(path, why);
	struct binary *binary;
	Elf *elf;

	if (fd < 0)
		return NULL;
	binary = xcalloc(1, sizeof(*binary));
	binary->fd = fd;
	binary->path = xstrdup(path);
	binary->plain_path = xasprintf("/proc/self/fd/%d", fd);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	*why = identify(binary, elf);
	elf_end(elf);
	if (!*why)
		return binary;
	binary_close(binary);
	return NULL;
}

/* Stops libdw's search for separate debug files, which ignores our build id and may download. */
static int no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			 const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

int binary_load(struct binary *binary)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	const char *why;
	int fd = sections_for_libdw(binary->fd, &why);

	if (fd < 0)
		return complain("cannot read %s: %s", binary->path, why);
	binary->dwfl = dwfl_begin(&callbacks);
	if (binary->dwfl)
		binary->module = dwfl_report_offline(binary->dwfl, binary->image, binary->path, fd);
	if (!binary->module) {
		close(fd);
		return complain("cannot read %s: %s", binary->path, dwfl_errmsg(-1));
	}
	dwfl_report_end(binary->dwfl, NULL, NULL);
	if (!binary->has_dwarf)
		return 0;
	binary->dwarf = dwfl_module_getdwarf(binary->module, &binary->bias);
	if (!binary->dwarf)
		return complain("cannot read the DWARF of %s: %s", binary->path, dwfl_errmsg(-1));
	return binary_list_units(binary);
}

struct binary *binary_open(const char *path)
{
	const char *why;
	struct binary *binary = binary_probe(path, &why);

	if (!binary) {
		complain("cannot read %s: %s", path, why);
	} else if (binary_load(binary)) {
		binary_close(binary);
		return NULL;
	}
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	binary_close(binary->stripped);
	dwfl_end(binary->dwfl);
	close(binary->fd);
	free(binary->functions);
	free(binary->units);
	free((char *)binary->debuglink);
	free((char *)binary->path);
	free((char *)binary->plain_path);
	free((char *)binary->image);
	free((char *)binary->build_id);
	free((char *)binary->release);
	free(binary);
}

static int by_name(const void *left, const void *right)
{
	const struct func_symbol *a = left, *b = right;

	return strcmp(a->name, b->name) ?: a->init - b->init ?:
	       ascending(a->address, b->address);
}

static void index_functions(struct binary *binary)
{
	int count = dwfl_module_getsymtab(binary->module);

	binary->functions = xcalloc(count > 0 ? count : 1, sizeof(*binary->functions));
	for (int i = 1; i < count; i++) {
		struct func_symbol *function = &binary->functions[binary->nr_functions];
		const char *section;
		GElf_Shdr header;
		GElf_Word index;
		GElf_Sym symbol;
		Elf *elf;

		function->name = dwfl_module_getsym_info(binary->module, i, &symbol,
							 &function->address, &index, &elf, NULL);
		if (!function->name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    index == SHN_UNDEF)
			continue;
		section = section_name(elf, elf_getscn(elf, index), &header);
		function->size = symbol.st_size;
		function->init = section && (!strncmp(section, ".init", 5) ||
					     (!binary->is_module && !strncmp(section, ".exit", 5)));
		binary->nr_functions++;
	}
	qsort(binary->functions, binary->nr_functions, sizeof(*binary->functions), by_name);
}

static const struct func_symbol *functions_named(struct binary *binary, const char *name,
					      size_t *count)
{
	size_t first, end;

	if (!binary->functions)
		index_functions(binary);
	array_bisect(first, binary->nr_functions, strcmp(binary->functions[first].name, name) < 0);
	array_bisect(end, binary->nr_functions, strcmp(binary->functions[end].name, name) <= 0);
	*count = end - first;
	return binary->functions + first;
}

static bool count_matches(struct binary *binary, const char *symbol, unsigned int count)
{
	size_t all, nr_core = 0;
	const struct func_symbol *functions = functions_named(binary, symbol, &all);

	while (nr_core < all && !functions[nr_core].init)
		nr_core++;
	/* Init functions count only if there are no others: they may load before or after those. */
	return count == (nr_core ?: all);
}

const char *binary_linked_name(struct binary *binary, const char *symbol, unsigned int *nth,
			       unsigned int count)
{
	const struct func_symbol *first, *end, *at, *found = NULL;
	size_t size = strlen(symbol), exact;

	if (count_matches(binary, symbol, count))
		return symbol;
	/* Before Linux 6.12, a kernel that is linked with ThinLTO hides the suffix ".llvm.N". */
	first = functions_named(binary, symbol, &exact);
	for (end = first + exact; end < binary->functions + binary->nr_functions; end++) {
		if (strncmp(end->name, symbol, size) || strncmp(end->name + size, ".llvm.", 6))
			break;
	}
	if (end == first + exact || end != first + count)
		return NULL;
	for (at = first; at < end; at++) {
		unsigned int below = 0;

		for (const struct func_symbol *other = first; other < end; other++)
			below += other->address < at->address;
		found = below == *nth ? at : found;
	}
	if (found)
		*nth = (unsigned int)(found - functions_named(binary, found->name, &exact));
	return found ? found->name : NULL;
}

bool binary_function(struct binary *binary, const char *symbol, unsigned int nth,
		     Dwarf_Addr *address)
{
	size_t count;
	const struct func_symbol *functions = functions_named(binary, symbol, &count);

	if (nth >= count)
		return false;
	*address = functions[nth].address;
	return true;
}

unsigned int binary_entry_slack(struct binary *binary, const char *symbol, unsigned int nth)
{
	const unsigned int most = 3 * ARM64_INSTRUCTION;
	size_t count;
	const struct func_symbol *functions = functions_named(binary, symbol, &count);

	if (binary->architecture != ARCH_ARM64 || nth >= count ||
	    functions[nth].size < ARM64_INSTRUCTION)
		return 0;
	return functions[nth].size > most ? most : functions[nth].size - ARM64_INSTRUCTION;
}

/* The section of the first symbol called @name: "" if it is undefined, NULL if there is none. */
static const char *section_of(struct binary *binary, const char *name)
{
	int count = dwfl_module_getsymtab(binary->module);

	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Shdr header;
		GElf_Sym symbol;
		Elf *elf;
		const char *found = dwfl_module_getsym_info(binary->module, i, &symbol, &address,
							    NULL, &elf, NULL);

		if (found && !strcmp(found, name))
			return section_name(elf, elf_getscn(elf, symbol.st_shndx), &header);
	}
	return NULL;
}

bool binary_has_percpu(struct binary *binary, const char *name)
{
	return !strncmp(section_of(binary, name) ?: "", PERCPU_SECTION, strlen(PERCPU_SECTION));
}

bool binary_imports(struct binary *binary, const char *name)
{
	return !*(section_of(binary, name) ?: "");
}

const char *binary_next_function(struct binary *binary, int *index)
{
	while (++*index < dwfl_module_getsymtab(binary->module)) {
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym(binary->module, *index, &symbol, NULL);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    symbol.st_shndx != SHN_UNDEF)
			return name;
	}
	return NULL;
}
