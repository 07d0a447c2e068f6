// SPDX-License-Identifier: GPL-2.0
/* Reading DWARF and finding debug files, with the module that is built from tests/dwarf/. */
#include <libgen.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "debuginfo/finder.h"
#include "debuginfo/source_text.h"
#include "debuginfo/typedb.h"
#include "tests/test.h"

#define MODULE		"sample_mod"
#define OTHER_BUILD	"0123456789abcdef0123456789abcdef01234567"

static char root[32] = "/tmp/kftrace-dwarf-XXXXXX";
static char *sample;
static const char *build_id;
static struct typedb *typedb;
static struct unit *types;

/*
 * Runs @script in an emptied root directory. It can use $KO, its build $ID, and $HOME_OF_MODULES.
 */
static void arrange(const char *script)
{
	char *command = xasprintf("set -e; cd %s; rm -rf ./*; mkdir -p $HOME_OF_MODULES; %s", root,
				  script);

	assert_int_equal(system(command), 0);
	free(command);
}

static void assert_declares(const char *symbol, unsigned int nth, unsigned int count,
			    const char *expected)
{
	const struct prototype *prototype = unit_prototype(types, symbol, nth, count);
	char *text;

	assert_non_null(prototype);
	assert_false(prototype->is_clone);
	text = prototype_declaration(prototype);
	assert_string_equal(text, expected);
	free(text);
}

static void prototypes_are_as_in_the_source(void **state)
{
	assert_declares("plain", 0, 1,
			"struct pair plain(const char *name, struct shape *shape, ...)");
	assert_declares("both_ways", 0, 1, "long int both_ways(int inlined, long int too)");
	assert_declares("folded_a", 0, 1, "int folded_a(int a)");
	assert_declares("folded_b", 0, 1, "int folded_b(int b)");
	assert_null(unit_prototype(types, "sink", 0, 1));
}

static void same_names_go_by_address(void **state)
{
	assert_declares("twin", 0, 2, "long int twin(long int first)");
	assert_declares("twin", 1, 2, "int twin(char second, int more)");
	assert_null(unit_prototype(types, "twin", 0, 1));
	assert_null(unit_prototype(types, "twin", 2, 2));
	assert_null(types_find(types, "struct clash"));
}

static void variables_and_constants_are_found(void **state)
{
	bool percpu;
	u64 value;

	assert_int_equal(types_variable(types, "second_clash", &percpu)->size, 16);
	assert_false(percpu);
	assert_int_equal(types_variable(types, "declared_first", &percpu)->size, 12);
	assert_int_equal(types_variable(types, "elsewhere", &percpu)->size, 2);
	assert_int_equal(types_variable(types, "on_each_cpu", &percpu)->size, 8);
	assert_true(percpu);
	assert_string_equal(types_enumerator(types, "SAD", &value)->name, "mood");
	assert_int_equal(value, -2);
	assert_null(types_enumerator(types, "AGREED", &value)->name);
	assert_int_equal(value, 5);
	assert_null(types_enumerator(types, "DISPUTED", &value));
	assert_null(types_enumerator(types, "mood", &value));
}

static void members_have_their_offsets(void **state)
{
	const struct type *shape = types_find(types, "struct shape"), *hidden;
	const struct member *members = shape->members;

	assert_int_equal(shape->count, 9);
	assert_int_equal(members[1].bit_offset, 8);
	assert_int_equal(members[2].bit_offset, 11);
	assert_int_equal(members[2].bit_size, 9);
	assert_null(members[3].name);
	assert_string_equal(members[3].type->members[1].name, "whole");
	assert_int_equal(members[4].type->count, 2);
	assert_int_equal(members[4].type->target->size, 12);
	assert_null(members[5].type->target);
	hidden = type_target(members[5].type);
	assert_int_equal(hidden->kind, TYPE_OPAQUE);
	assert_int_equal(types_complete(types, hidden)->size, 20);
	assert_ptr_equal(type_target(members[6].type), shape);
	assert_true(members[7].type->is_signed);
	assert_int_equal(members[7].type->enumerators[0].value, -2);
	assert_int_equal(members[7].type->enumerators[1].value, 200);
	assert_int_equal(members[8].type->size, 0);
}

static bool is_x86(void)
{
	return typedb_binary(typedb, MODULE, NULL)->architecture == ARCH_X86_64;
}

static void alignment_is_that_of_a_call(void **state)
{
	assert_int_equal(types_find(types, "struct shape")->align, 8);
	assert_int_equal(types_find(types, "struct tight")->align, 1);
	assert_int_equal(types_find(types, "struct inner")->align, 16);
	assert_int_equal(types_find(types, "struct roomy")->align, is_x86() ? 16 : 8);
}

static void assert_part(const struct parameter *parameter, unsigned int nth, int kind, u64 number,
			u32 offset)
{
	assert_true(nth < parameter->nr_locations);
	assert_int_equal(parameter->locations[nth].kind, kind);
	assert_int_equal(parameter->locations[nth].number, number);
	assert_int_equal(parameter->locations[nth].offset, offset);
}

static void clone_has_only_what_it_receives(void **state)
{
	const struct prototype *clone = unit_prototype(types, "cloned.constprop.0", 0, 1) ?:
					unit_prototype(types, "cloned.constprop.0.isra.0", 0, 1);

	assert_non_null(clone);
	assert_true(clone->is_clone);
	assert_null(clone->result);
	assert_int_equal(clone->nr_parameters, 10);
	assert_int_equal(clone->parameters[0].nr_locations, 0);
	assert_part(&clone->parameters[1], 0, LOCATION_CONSTANT, -7, 0);
	assert_part(&clone->parameters[2], 0, LOCATION_REGISTER, is_x86() ? 5 : 0, 0);
	assert_part(&clone->parameters[2], 1, LOCATION_REGISTER, is_x86() ? 4 : 1, 8);
	assert_part(&clone->parameters[9], 0, LOCATION_STACK, is_x86() ? 16 : 0, 0);
}

static void assert_finds(const char *given, const char *id, const char *ending)
{
	char *path = xasprintf("%s/%s", root, given ?: "");
	struct finder *finder = finder_new(root, (const char **)&path, !!given);
	struct binary *binary = finder_find(finder, MODULE, id);
	Dwarf_Addr address;

	assert_non_null(binary);
	assert_contains(binary->path, ending);
	assert_int_equal(binary_load(binary), 0);
	assert_non_null(binary->dwarf);
	assert_true(binary_function(binary, "plain", 0, &address));
	binary_close(binary);
	finder_free(finder);
	free(path);
}

static void compressed_files_are_found_under_any_name(void **state)
{
	arrange("mkdir -p a/deep b c; xz -c $KO >a/deep/x.ko.xz; zstd -qc $KO >b/x.ko.zst;"
		"gzip -c $KO >c/x.ko.gz; echo junk >c/sample-mod.ko");
	assert_finds("a", NULL, "x.ko.xz");
	assert_finds("b", build_id, "x.ko.zst");
	assert_finds("c", NULL, "x.ko.gz");
}

#define INSTALL(how) \
	"(cd $HOME_OF_MODULES; mkdir -p updates/dkms; " how " updates/dkms/current.ko;" \
	"xz updates/dkms/current.ko; echo updates/dkms/current.ko.xz: >modules.dep);"

static void usual_places_are_searched(void **state)
{
	arrange(INSTALL("cp $KO"));
	assert_finds(NULL, NULL, "dkms/current.ko.xz");
	arrange(INSTALL("objcopy -g $KO") "d=usr/lib/debug/$HOME_OF_MODULES/updates/dkms;"
		"mkdir -p $d; objcopy --only-keep-debug $KO $d/current.ko.debug");
	assert_finds(NULL, build_id, "dkms/current.ko.debug");
	arrange(INSTALL("objcopy -g $KO") "d=usr/lib/debug/.build-id/$(echo $ID | cut -c-2);"
		"mkdir -p $d; objcopy --only-keep-debug $KO $d/${ID#??}.debug");
	assert_finds(NULL, NULL, ".build-id");
}

static void loaded_build_is_read_from_sysfs(void **state)
{
	struct finder *finder = finder_new(root, NULL, 0);
	char *id;

	arrange("d=sys/module/" MODULE "/notes; mkdir -p $d;"
		"objcopy --dump-section .note.gnu.build-id=$d/.note.gnu.build-id $KO copy");
	assert_false(finder_loaded(finder, "absent", &id));
	assert_true(finder_loaded(finder, MODULE, &id));
	assert_string_equal(id, build_id);
	assert_true(same_build("ab12", "ab120000"));
	assert_false(same_build("ab12", "ab120001"));
	free(id);
	finder_free(finder);
}

static void assert_refuses(const char *name, const char *id, const char *cause)
{
	char *path = xasprintf("%s/%s", root, name);
	struct typedb *own = typedb_new((const char **)&path, 1);
	const struct unit *found;
	const char *said;

	messages_begin();
	found = typedb_unit(own, MODULE, id);
	said = messages_end();
	assert_null(found);
	assert_contains(said, cause);
	assert_true(typedb_refused(own));
	typedb_free(own);
	free(path);
}

static void bad_files_are_refused(void **state)
{
	arrange("cp $KO good; echo text >text; head -c 900 $KO >short; mkfifo pipe;"
		"zstd -qc $KO | head -c 900 >short.zst; xz -c $KO | head -c 900 >short.xz");
	assert_refuses("good", OTHER_BUILD, "another build");
	assert_refuses("absent", NULL, "No such file");
	assert_refuses("text", NULL, "not an ELF file");
	assert_refuses("pipe", NULL, "not a regular file");
	assert_refuses("short", NULL, "cut short");
	assert_refuses("short.zst", NULL, "cut short");
	assert_refuses("short.xz", NULL, "short.xz");
}

static void environment_chooses_the_source(void **state)
{
	static const char *const sources[] = { "dwarf", "btf", "none", "stabs" };

	messages_begin();
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct typedb *own;

		setenv("KFTRACE_TYPES", sources[i], 1);
		own = typedb_new((const char **)&sample, 1);
		unsetenv("KFTRACE_TYPES");
		assert_int_equal(!!typedb_unit(own, MODULE, NULL), i == 0);
		assert_int_equal(typedb_refused(own), i == 3);
		typedb_free(own);
	}
	assert_string_equal(messages_end(),
			    "kftrace: KFTRACE_TYPES is 'stabs'; it takes btf, dwarf or none\n");
}

/* Runs @script to make the source of plain(). Returns its line 1, or else the messages. */
static const char *first_line_after(const char *script)
{
	struct image image = { .id = 1, .name = MODULE, .build_id = build_id, .nr_symbols = 1 };
	struct symbol symbol = { .name = "plain", .name_size = strlen("plain"), .image = &image };
	struct lines *lines = lines_new((const char **)&sample, 1);
	struct source_texts texts = { 0 };
	struct line_info where;
	const char *found, *said;
	static char text[256];
	Dwarf_Addr address;

	image.symbols = &symbol;
	assert_true(lines_locate(lines, &symbol, &address));
	where = *lines_at(lines, &symbol, address);
	where.directory = root;
	snprintf(text, sizeof(text), "%u", where.lines->function_line);
	setenv("LINE", text, 1);
	setenv("SOURCE", where.lines->file, 1);
	snprintf(text, sizeof(text), "mkdir -p ./${SOURCE%%/*}; %s; touch -d @0 ./$SOURCE",
		 script);
	arrange(text);
	messages_begin();
	found = source_text(&texts, &where, 1);
	said = messages_end();
	snprintf(text, sizeof(text), "%s", found ?: said);
	source_texts_free(&texts);
	lines_free(lines);
	return text;
}

static void source_text_needs_its_functions_in_place(void **state)
{
	assert_string_equal(first_line_after("{ seq $((LINE - 1)); echo 'plain()'; } >./$SOURCE"),
			    "1");
	assert_contains(first_line_after("{ seq $LINE; echo 'plain()'; } >./$SOURCE"),
			"first.c has been changed");
	assert_string_equal(first_line_after("mkfifo ./$SOURCE"), "");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(source_text_needs_its_functions_in_place),
		cmocka_unit_test(prototypes_are_as_in_the_source),
		cmocka_unit_test(same_names_go_by_address),
		cmocka_unit_test(variables_and_constants_are_found),
		cmocka_unit_test(members_have_their_offsets),
		cmocka_unit_test(alignment_is_that_of_a_call),
		cmocka_unit_test(clone_has_only_what_it_receives),
		cmocka_unit_test(compressed_files_are_found_under_any_name),
		cmocka_unit_test(usual_places_are_searched),
		cmocka_unit_test(loaded_build_is_read_from_sysfs),
		cmocka_unit_test(bad_files_are_refused),
		cmocka_unit_test(environment_chooses_the_source),
	};
	char *here = realpath(dirname(argv[0]), NULL), *modules;
	struct utsname host;
	int failed = 0;

	if (!here || uname(&host) || !mkdtemp(root))
		return 1;
	modules = xasprintf("lib/modules/%s", host.release);
	setenv("HOME_OF_MODULES", modules, 1);
	unsetenv("KFTRACE_TYPES");
	for (int version = 4; version <= 5; version++) {
		sample = xasprintf("%s/dwarf%d.ko", here, version);
		typedb = typedb_new((const char **)&sample, 1);
		types = typedb_unit(typedb, MODULE, NULL);
		assert_non_null(types);
		build_id = typedb_binary(typedb, MODULE, NULL)->build_id;
		setenv("KO", sample, 1);
		setenv("ID", build_id, 1);
		failed += cmocka_run_group_tests_name("dwarf", tests, NULL, NULL);
		typedb_free(typedb);
		free(sample);
	}
	arrange("rm -r lib");
	rmdir(root);
	free(modules);
	free(here);
	return failed;
}
