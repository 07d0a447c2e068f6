// SPDX-License-Identifier: GPL-2.0
/*
 * The id is in an ELF note among the module's read-only data. No symbol marks it in a module
 * that has been stripped, as DKMS and INSTALL_MOD_STRIP leave them.
 */
#include <linux/elf.h>
#include <linux/kernfs.h>
#include <linux/sysfs.h>

#include "build_id.h"

#define NOTE_BUILD_ID	3
#define NOTE_OWNER_GNU	0x00554e47	/* "GNU", little-endian */

struct build_id_note {
	Elf64_Nhdr head;
	u32 owner;
	u8 id[];
};

/*
 * Whether the @room bytes at @note begin with a build id note. They may lie in a red zone of
 * KASAN's, so the reads are not checked.
 */
static __no_sanitize_address bool is_build_id(const struct build_id_note *note, size_t room)
{
	return room > sizeof(*note) && note->owner == NOTE_OWNER_GNU &&
	       note->head.n_type == NOTE_BUILD_ID && note->head.n_namesz == sizeof(note->owner) &&
	       note->head.n_descsz <= min_t(size_t, room - sizeof(*note), BUILD_ID_SIZE_MAX);
}

/* /sys/module/NAME/notes has a file for each note section, which holds the section's address. */
static const struct build_id_note *find_in_sysfs(struct module *module)
{
	struct kernfs_node *notes = kernfs_find_and_get(module->mkobj.kobj.sd, "notes");
	struct kernfs_node *file = notes ? kernfs_find_and_get(notes, ".note.gnu.build-id") : NULL;
	const struct bin_attribute *section = file ? file->priv : NULL;
	const struct build_id_note *note = NULL;

	if (section && within_module((unsigned long)section->private, module) &&
	    is_build_id(section->private, section->size))
		note = section->private;
	kernfs_put(file);
	kernfs_put(notes);
	return note;
}

static bool is_in_variable(struct module *module, const void *address)
{
	const struct mod_kallsyms *table = rcu_dereference_raw(module->kallsyms);
	const Elf_Sym *symbol;

	for (symbol = table->symtab; symbol < table->symtab + table->num_symtab; symbol++)
		if (ELF_ST_TYPE(symbol->st_info) == STT_OBJECT &&
		    (unsigned long)address - symbol->st_value < symbol->st_size)
			return true;
	return false;
}

/*
 * A module that is coming is not in sysfs yet, so its read-only data is searched. It still has
 * the symbols of all its variables, which rule out false matches.
 */
static const struct build_id_note *find_in_rodata(struct module *module)
{
	const void *at = kft_module_rodata(module), *end = at + kft_module_rodata_size(module);
	const struct build_id_note *note = NULL;

	for (; at < end; at += sizeof(u32)) {
		/* A variable may hold firmware, which is an ELF file with an id of its own. */
		if (!is_build_id(at, end - at) || is_in_variable(module, at))
			continue;
		if (note)
			return NULL;
		note = at;
	}
	return note;
}

unsigned int kft_module_build_id(struct module *module, bool coming, u8 id[BUILD_ID_SIZE_MAX])
{
	const struct build_id_note *note = coming ? find_in_rodata(module) : find_in_sysfs(module);

	if (!note)
		return 0;
	memcpy(id, note->id, note->head.n_descsz);
	return note->head.n_descsz;
}
