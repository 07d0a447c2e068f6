// SPDX-License-Identifier: GPL-2.0
/*
 * Two kinds of debug section need help. Before 0.189, elfutils cannot decompress zstd, and later it
 * is optional. And libdw ignores sections in COMDAT groups, where a module keeps its type units
 * because it never has a final link. The new contents are appended to a copy of the file, and its
 * section headers are pointed at them.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/memory.h"
#include "debuginfo/binary.h"
#include "debuginfo/sections.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD	2
#endif

#define PLAIN_SIZE_MAX	(4ULL << 30)
#define DAMAGED		"a debug section is damaged"

struct section {
	const char *name;
	size_t host;		/* the section that it was appended to, or 0 */
	u64 offset;		/* in that section */
};

struct rewrite {
	Elf *elf;
	const u8 *file;
	size_t file_size, count;
	Elf64_Shdr *headers;
	struct section *sections;
	int copy;
	u64 end;		/* of @copy */
};

/* Returns the bytes of a section as they are in the file, or NULL if they are not all there. */
static const u8 *raw_bytes(const struct rewrite *rewrite, const Elf64_Shdr *header)
{
	if (header->sh_type == SHT_NOBITS || header->sh_offset > rewrite->file_size ||
	    header->sh_size > rewrite->file_size - header->sh_offset)
		return NULL;
	return rewrite->file + header->sh_offset;
}

static bool is_zstd(const struct rewrite *rewrite, size_t index, Elf64_Chdr *packed)
{
	const Elf64_Shdr *header = &rewrite->headers[index];

	if (!(header->sh_flags & SHF_COMPRESSED) || !raw_bytes(rewrite, header) ||
	    header->sh_size < sizeof(*packed))
		return false;
	memcpy(packed, raw_bytes(rewrite, header), sizeof(*packed));
	return packed->ch_type == ELFCOMPRESS_ZSTD;
}

static bool is_grouped_unit(const struct rewrite *rewrite, size_t index)
{
	const char *name = rewrite->sections[index].name;

	return rewrite->headers[index].sh_flags & SHF_GROUP &&
	       (!strcmp(name, ".debug_info") || !strcmp(name, ".debug_types"));
}

static const char *append(struct rewrite *rewrite, const void *data, size_t size)
{
	int err = write_all(rewrite->copy, data, size);

	rewrite->end += size;
	return err ? strerror(-err) : NULL;
}

static const char *append_zstd(struct rewrite *rewrite, const u8 *data, size_t size, u64 plain_size)
{
	void *plain __free(free) = plain_size > PLAIN_SIZE_MAX ? NULL : malloc(plain_size ?: 1);

	if (!plain || ZSTD_decompress(plain, plain_size, data, size) != plain_size)
		return DAMAGED;
	return append(rewrite, plain, plain_size);
}

/* Appends the plain contents of a section. */
static const char *append_section(struct rewrite *rewrite, size_t index)
{
	const Elf64_Shdr *header = &rewrite->headers[index];
	Elf_Scn *section = elf_getscn(rewrite->elf, index);
	const u8 *raw = raw_bytes(rewrite, header);
	const Elf_Data *data;
	Elf64_Chdr packed;

	if (!raw)
		return DAMAGED;
	if (!(header->sh_flags & SHF_COMPRESSED))
		return append(rewrite, raw, header->sh_size);
	if (is_zstd(rewrite, index, &packed))
		return append_zstd(rewrite, raw + sizeof(packed), header->sh_size - sizeof(packed),
				   packed.ch_size);
	data = elf_compress(section, 0, 0) < 0 ? NULL : elf_getdata(section, NULL);
	return data ? append(rewrite, data->d_buf, data->d_size) : DAMAGED;
}

/* Replaces the section @host with its plain contents, and then those of its grouped namesakes. */
static const char *replace(struct rewrite *rewrite, size_t host)
{
	Elf64_Shdr *header = &rewrite->headers[host];
	u64 start = rewrite->end;
	const char *why = append_section(rewrite, host);

	for (size_t i = 1; i < rewrite->count && !why; i++) {
		struct section *section = &rewrite->sections[i];

		if (i == host || section->host || !is_grouped_unit(rewrite, i) ||
		    strcmp(section->name, rewrite->sections[host].name))
			continue;
		section->host = host;
		section->offset = rewrite->end - start;
		why = append_section(rewrite, i);
	}
	header->sh_offset = start;
	header->sh_size = rewrite->end - start;
	header->sh_flags &= ~(u64)(SHF_COMPRESSED | SHF_GROUP);
	header->sh_addralign = 1;
	return why;
}

/* Makes the relocations of a section that was appended to another apply there. */
static const char *move_relocations(struct rewrite *rewrite, Elf64_Shdr *header)
{
	const struct section *target = &rewrite->sections[header->sh_info];
	size_t count = header->sh_size / sizeof(Elf64_Rela), size = count * sizeof(Elf64_Rela);
	const char *why;
	Elf64_Rela *all;

	if (!raw_bytes(rewrite, header))
		return DAMAGED;
	all = memcpy(xcalloc(count ?: 1, sizeof(*all)), raw_bytes(rewrite, header), size);
	for (size_t i = 0; i < count; i++)
		all[i].r_offset += target->offset;
	header->sh_info = (u32)target->host;
	why = pwrite(rewrite->copy, all, size, header->sh_offset) < 0 ? strerror(errno) : NULL;
	free(all);
	return why;
}

static bool needs_replacing(const struct rewrite *rewrite, size_t index, bool has_groups)
{
	const struct section *section = &rewrite->sections[index];
	Elf64_Chdr packed;

	return !section->host && (is_zstd(rewrite, index, &packed) ||
				  is_grouped_unit(rewrite, index) ||
				  (has_groups && !strcmp(section->name, ".debug_info")));
}

static const char *make_copy(struct rewrite *rewrite, bool has_groups)
{
	const char *why = append(rewrite, rewrite->file, rewrite->file_size);

	/* Those in no group come first, since other sections refer to offsets in them. */
	for (int grouped = 0; grouped < 2; grouped++) {
		for (size_t i = 1; i < rewrite->count && !why; i++) {
			if (is_grouped_unit(rewrite, i) == grouped &&
			    needs_replacing(rewrite, i, has_groups))
				why = replace(rewrite, i);
		}
	}
	for (size_t i = 1; i < rewrite->count && !why; i++) {
		Elf64_Shdr *header = &rewrite->headers[i];

		if (header->sh_type == SHT_RELA && header->sh_info < rewrite->count &&
		    rewrite->sections[header->sh_info].host)
			why = move_relocations(rewrite, header);
	}
	if (!why && pwrite(rewrite->copy, rewrite->headers, rewrite->count * sizeof(Elf64_Shdr),
			   elf64_getehdr(rewrite->elf)->e_shoff) < 0)
		why = strerror(errno);
	return why;
}

int sections_for_libdw(int fd, const char **why)
{
	struct rewrite rewrite = { .elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL) };
	bool has_groups = false, needed = false;

	rewrite.file = (const u8 *)elf_rawfile(rewrite.elf, &rewrite.file_size);
	if (!rewrite.file || elf_getshdrnum(rewrite.elf, &rewrite.count))
		rewrite.count = 0;
	rewrite.headers = xcalloc(rewrite.count + 1, sizeof(*rewrite.headers));
	rewrite.sections = xcalloc(rewrite.count + 1, sizeof(*rewrite.sections));
	for (size_t i = 0; i < rewrite.count; i++) {
		rewrite.sections[i].name = section_name(rewrite.elf, elf_getscn(rewrite.elf, i),
							&rewrite.headers[i]) ?: "";
		has_groups |= is_grouped_unit(&rewrite, i);
		needed |= needs_replacing(&rewrite, i, false);
	}
	rewrite.copy = needed ? memfd_create("dwarf", MFD_CLOEXEC) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	*why = rewrite.copy < 0 ? strerror(errno) : needed ? make_copy(&rewrite, has_groups) : NULL;
	if (*why && rewrite.copy >= 0)
		close(rewrite.copy);
	free(rewrite.headers);
	free(rewrite.sections);
	elf_end(rewrite.elf);
	return *why ? -1 : rewrite.copy;
}
