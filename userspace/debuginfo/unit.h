/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the type database share. The rest of the program uses typedb.h. */
#ifndef DEBUGINFO_UNIT_H
#define DEBUGINFO_UNIT_H

#include "debuginfo/btf.h"
#include "debuginfo/dwarf_reader.h"
#include "debuginfo/func_names.h"
#include "debuginfo/typedb.h"

struct unit {
	struct unit *next;
	struct typedb *typedb;
	char *image;
	char *build_id;		/* NULL if any will do */
	bool is_default;	/* it answers requests with no build id */
	bool is_running;
	bool searched, tried_dwarf, tried_btf, warned_unverified;
	struct binary *binary;
	struct dwarf_reader *dwarf;
	struct btf_reader *btf;		/* read only if some DWARF is missing */

	struct func_names names;	/* read only when BTF lacks a name */
	struct map wrappers;		/* results of syscall_join(), by the plain prototype */
	struct pool pool;		/* holds those */
};

bool typedb_is_hurried(const struct typedb *typedb);

/* Returns the image's file, loaded, or NULL. */
struct binary *unit_binary(struct unit *types);

#endif /* DEBUGINFO_UNIT_H */
