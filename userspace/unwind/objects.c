// SPDX-License-Identifier: GPL-2.0
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/message.h"
#include "unwind/demangle.h"
#include "unwind/objects.h"

/* The imaginary addresses are none that a process can have. */
#define FIRST_ADDRESS	0x7b00000000000000ULL
#define OBJECT_SPAN	(1ULL << 40)

/* The dynamic linker's first instructions have no CFI, and make their calls within this. */
#define ENTRY_CODE_SIZE	128

struct function {
	u64 address, size;
	const char *name;
	unsigned int rank;	/* of several names for one address, the lowest is shown */
};

struct user_object {
	char *path;
	Elf *elf;		/* NULL if the file cannot be used */
	void *image;		/* a copy of the vDSO */
	u64 bias;		/* what its imaginary addresses add to those of the file */
	u64 entry;
	GElf_Phdr *code;	/* its executable segments */
	size_t nr_code;
	struct Dwarf_CFI_s *cfi[2];	/* .eh_frame and .debug_frame */
	Dwarf_Addr cfi_bias[2];
	struct function *functions;
	size_t nr_functions;
};

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	*elf = *data;
	return -1;
}

/* A separate debug file, which has the static functions' names, is found only by its build id. */
static const Dwfl_Callbacks callbacks = {
	.find_elf = find_elf,
	.find_debuginfo = dwfl_build_id_find_debuginfo,
};

static int by_address(const void *one, const void *other)
{
	const struct function *a = one, *b = other;

	return ascending(a->address, b->address) ?: descending(a->rank, b->rank) ?:
	       strcmp(b->name, a->name);
}

/* libdwfl would search all symbols for each address, and guess where none covers it. */
static void read_functions(struct user_object *object, Dwfl_Module *module)
{
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section,
							   NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF || !symbol.st_size ||
		    GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		array_add(object->functions, object->nr_functions, (struct function){
			address, symbol.st_size, name,
			(GELF_ST_BIND(symbol.st_info) == STB_LOCAL) << 24 |
			MIN(strspn(name, "_"), 255) << 16 | MIN(strlen(name), 65535),
		});
	}
	array_sort(object->functions, object->nr_functions, by_address);
}

static bool has_section(Elf *elf, const char *wanted)
{
	Elf_Scn *section = NULL;
	GElf_Shdr head;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &head) &&
		    !strcmp(elf_strptr(elf, names, head.sh_name) ?: "", wanted))
			return true;
	return false;
}

/* Notes the executable segments, and gives the range of all. Returns false if there is none. */
static bool read_segments(struct user_object *object, Elf *elf, u64 *start, u64 *end)
{
	GElf_Phdr segment;
	GElf_Ehdr head;

	if (!gelf_getehdr(elf, &head) || head.e_ident[EI_CLASS] != ELFCLASS64 ||
	    (head.e_type != ET_EXEC && head.e_type != ET_DYN))
		return false;
	object->entry = head.e_entry;
	*end = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_vaddr >= OBJECT_SPAN / 2 || segment.p_memsz >= OBJECT_SPAN / 2 ||
		    segment.p_filesz > segment.p_memsz)
			return false;
		if (!*end)
			*start = segment.p_vaddr & -segment.p_align;
		*end = MAX(*end, segment.p_vaddr + segment.p_memsz);
		if (segment.p_flags & PF_X)
			array_add(object->code, object->nr_code, segment);
	}
	return object->nr_code;
}

/* Takes over @elf, and reads all that will be needed of it. */
static void place_object(struct user_objects *objects, struct user_object *object, Elf *elf)
{
	u64 base = FIRST_ADDRESS + objects->nr_placed * OBJECT_SPAN, start = 0, end;
	Dwfl_Module *module = NULL;
	Dwarf_Addr bias;
	void **data;

	objects->dwfl = objects->dwfl ?: dwfl_begin(&callbacks);
	if (objects->dwfl && read_segments(object, elf, &start, &end)) {
		dwfl_report_begin_add(objects->dwfl);
		module = dwfl_report_module(objects->dwfl, object->path, base + start, base + end);
		dwfl_report_end(objects->dwfl, NULL, NULL);
	}
	if (!module) {
		elf_end(elf);
		return;
	}
	array_add(objects->placed, objects->nr_placed, object);
	dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = elf;
	if (!dwfl_module_getelf(module, &bias))
		return;
	object->elf = elf;
	object->bias = bias;
	object->cfi[0] = dwfl_module_eh_cfi(module, &object->cfi_bias[0]);
	if (has_section(elf, ".debug_frame"))
		object->cfi[1] = dwfl_module_dwarf_cfi(module, &object->cfi_bias[1]);
	read_functions(object, module);
	elf_cntl(elf, ELF_C_FDDONE);
}

/* Every 64-bit process has the same vDSO, and its section headers are its last part. */
static void read_vdso(struct user_objects *objects, struct user_object *object)
{
	const Elf64_Ehdr *head = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size = head ? head->e_shoff + head->e_shnum * head->e_shentsize : 0;

	object->path = xstrdup("[vdso]");
	if (!size)
		return;
	object->image = memcpy(xcalloc(1, size), head, size);
	place_object(objects, object, elf_memory(object->image, size));
}

static bool is_unchanged(int fd, const struct kft_user_file *file)
{
	struct stat now;

	return !fstat(fd, &now) && (u64)now.st_size == file->size &&
	       now.st_mtim.tv_sec * NS_PER_SECOND + now.st_mtim.tv_nsec == (u64)file->mtime_ns;
}

/* The file is read and not mapped, so that nothing that happens to it later matters. */
static void read_file(struct user_objects *objects, struct user_object *object, u64 number)
{
	struct kft_user_file file = { .number = number };
	int fd = objects->open_file ? objects->open_file(&file) : -ENOENT;

	object->path = xstrdup(file.path);
	if (fd < 0 && *file.path)
		complain_once("user stacks end at %s, which cannot be opened: %s", shown(file.path),
			      strerror(-fd));
	else if (fd < 0)
		complain_once("some user stacks cannot be unwound: %s", fd != -ENOENT ? strerror(-fd) :
			      "the module let go of their programs when +ustack was removed");
	if (fd < 0)
		return;
	place_object(objects, object, elf_begin(fd, ELF_C_READ, NULL));
	if (!is_unchanged(fd, &file)) {
		complain_once("user stacks end at %s, which has been overwritten since it ran",
			      shown(file.path));
		object->elf = NULL;
	}
	close(fd);
}

u64 objects_translate(struct user_objects *objects, const struct kft_user_map *map, u64 address)
{
	struct user_object *object = map_get(&objects->by_number, map->file);
	u64 offset = address - map->start + map->offset;

	if (!map->file)
		return 0;
	if (!object) {
		object = xcalloc(1, sizeof(*object));
		map_put(&objects->by_number, map->file, object);
		elf_version(EV_CURRENT);
		if (map->file == KFT_USER_VDSO)
			read_vdso(objects, object);
		else
			read_file(objects, object, map->file);
	}
	for (size_t i = 0; object->elf && i < object->nr_code; i++) {
		const GElf_Phdr *segment = &object->code[i];

		/* A call can be the segment's last instruction. */
		if (offset - segment->p_offset <= segment->p_filesz)
			return object->bias + segment->p_vaddr + (offset - segment->p_offset);
	}
	return 0;
}

static void read_cfi(const struct user_object *object, u64 address, struct user_place *place)
{
	Dwarf_Op room[3], *ops;
	Dwarf_Frame *frame;
	size_t nr_ops;
	int column;

	for (size_t i = 0; i < ARRAY_SIZE(object->cfi) && !place->has_cfi; i++)
		place->has_cfi = object->cfi[i] &&
			!dwarf_cfi_addrframe(object->cfi[i], address - object->cfi_bias[i], &frame);
	if (!place->has_cfi) {
		place->is_outermost = object->entry &&
				      place->offset - object->entry < ENTRY_CODE_SIZE;
		return;
	}
	column = dwarf_frame_info(frame, NULL, NULL, &place->is_signal_frame);
	/* This is how libdw says that the return address is undefined. */
	place->is_outermost = !dwarf_frame_register(frame, column, room, &ops, &nr_ops) &&
			      !nr_ops && ops;
	free(frame);
}

static char *name_at(const struct user_object *object, u64 address)
{
	char *symbol __free(free) = NULL;
	const struct function *function;
	struct bytes name = { 0 };
	size_t at;

	array_bisect(at, object->nr_functions, object->functions[at].address <= address);
	function = at ? &object->functions[at - 1] : NULL;
	if (!function || address - function->address >= function->size)
		return NULL;
	/* A symbol's version follows an '@'. */
	symbol = xasprintf("%.*s", (int)strcspn(function->name, "@"), function->name);
	demangle(&name, symbol);
	return (char *)name.data;
}

const struct user_place *objects_place(struct user_objects *objects, u64 address, bool is_return)
{
	u64 index = (address - FIRST_ADDRESS) / OBJECT_SPAN, key = address << 1 | is_return;
	const struct user_object *object;
	struct user_place *place;

	if (index >= objects->nr_placed || !objects->placed[index]->elf)
		return NULL;
	object = objects->placed[index];
	place = map_get(&objects->places, key);
	if (place)
		return place;
	place = xcalloc(1, sizeof(*place));
	place->id = objects->places.count;
	place->object = object->path;
	place->offset = address - object->bias;
	read_cfi(object, address - is_return, place);
	/* A signal handler returns to the very start of a function. */
	place->func = name_at(object, address - (is_return && !place->is_signal_frame));
	map_put(&objects->places, key, place);
	return place;
}

static void free_place(void *place)
{
	free(((struct user_place *)place)->func);
	free(place);
}

static void free_object(void *value)
{
	struct user_object *object = value;

	free(object->path);
	free(object->image);
	free(object->code);
	free(object->functions);
	free(object);
}

void objects_free(struct user_objects *objects)
{
	dwfl_end(objects->dwfl);
	map_clear(&objects->places, free_place);
	map_clear(&objects->by_number, free_object);
	free(objects->placed);
}
