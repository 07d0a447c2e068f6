/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF file of the kernel or of a module: its identity, its function symbols and its DWARF. */
#ifndef DEBUGINFO_BINARY_H
#define DEBUGINFO_BINARY_H

#include <elfutils/libdwfl.h>

#include "types/type.h"

#define ARM64_INSTRUCTION	4
#define PERCPU_SECTION		".data..percpu"

/* A unit of DWARF. If it is split, @top is the skeleton, which has its addresses and lines. */
struct dwarf_unit {
	Dwarf_Die top;
	Dwarf_Die contents;	/* the parent of its types and functions */
};

struct binary {
	const char *path;
	const char *plain_path;	/* a path to the decompressed contents, while it is open */
	const char *image;	/* the module's name, or KFT_KERNEL_NAME */
	const char *build_id;	/* hexadecimal; NULL if it has none */
	const char *release;	/* of the kernel that a module was built for; NULL if unknown */
	const char *debuglink;	/* the name of the file that its DWARF was moved to, or NULL */
	enum architecture architecture;
	int fd;			/* of the decompressed contents */
	bool is_module;
	bool has_dwarf, has_code;
	struct binary *stripped;	/* the same build without DWARF, if that was found too */
	Dwfl_Module *module;	/* laid out at addresses of its own, with relocations applied */
	Dwarf *dwarf;		/* NULL if it has none */
	Dwarf_Addr bias;	/* of @dwarf */
	struct dwarf_unit *units;
	size_t nr_units;
	size_t nr_missing;	/* split units whose .dwo file cannot be read */
	Dwfl *dwfl;
	struct func_symbol *functions;	/* indexed on first use: by name, init last, by address */
	size_t nr_functions;
};

/* Opens a file, which may be compressed with xz, zstd or gzip. Returns NULL after a message. */
struct binary *binary_open(const char *path);
void binary_close(struct binary *binary);

/*
 * binary_open() in two steps. The first fills in what comes before @module, and
 * is cheap; it prints nothing, and gives the cause of a failure in *@why.
 */
struct binary *binary_probe(const char *path, const char **why);
int binary_load(struct binary *binary);

/* The last step of binary_load(). Returns 0, maybe after a warning, or -1 after a message. */
int binary_list_units(struct binary *binary);

/* The name of the module that a file is named after, for the caller to free. */
char *binary_name(const char *path);

/* Reads the header of @section and returns its name, or NULL if the file is damaged. */
const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The address at which a loaded @binary has the section @name, or 0. */
Dwarf_Addr binary_section(const struct binary *binary, const char *name);

/* The build id in a run of ELF notes, for the caller to free; or NULL. */
char *notes_build_id(const u8 *notes, size_t size);

/*
 * Takes the *@nth of the @count functions that the running image calls @symbol, and returns its
 * name in @binary, with *@nth counted among those of that name. NULL if the counts do not agree.
 */
const char *binary_linked_name(struct binary *binary, const char *symbol, unsigned int *nth,
			       unsigned int count);

/* Gives the address in @binary of the @nth function named @symbol. Returns false if it has none. */
bool binary_function(struct binary *binary, const char *symbol, unsigned int nth,
		     Dwarf_Addr *address);

/*
 * How many bytes after its symbol's address DWARF may say that a function begins. On arm64, GCC
 * leaves out a landing pad and the two instructions that ftrace patches.
 */
unsigned int binary_entry_slack(struct binary *binary, const char *symbol, unsigned int nth);

/* Whether @binary has a per-CPU variable called @name, and whether it takes @name from outside. */
bool binary_has_percpu(struct binary *binary, const char *name);
bool binary_imports(struct binary *binary, const char *name);

/* Walks the names of the functions that @binary defines. *@index starts at 0. NULL ends it. */
const char *binary_next_function(struct binary *binary, int *index);

#endif /* DEBUGINFO_BINARY_H */
