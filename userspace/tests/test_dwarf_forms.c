// SPDX-License-Identifier: GPL-2.0
/* One small module, built in each way that DWARF can be laid out and that functions are renamed. */
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "debuginfo/binary.h"
#include "debuginfo/instances.h"
#include "debuginfo/syscalls.h"
#include "kmod/lib/pattern.h"
#include "tests/test.h"
#include "types/signature.h"

static const char source[] =
	"#define WITH(x) __attribute__((x))\n"
	"const char name[] WITH(section(\".modinfo\")) = \"name=m\";\n"
	"enum lane { LOW, HIGH = 7 };\n"
	"struct cell { short a; enum lane lane; };\n"
	"struct table { int grid[2][3]; struct cell cell; } one;\n"
	"typedef union { struct table *t; long *l; } either_t WITH(transparent_union);\n"
	"union wide { struct { long a, b; } pair; long l; };\n"
	"struct pt_regs { long words[21]; };\n"
	"long sink(long);\n"
	"int take(struct table *table, struct cell cell) { return sink(table->grid[1][cell.a]); }\n"
	"int either(either_t what, int count) { return count + !!what.t; }\n"
	"long ordinary(union wide u, int count) { return u.l + count; }\n"
	"int real(int first) { return first * 3; }\n"
	"int other(int) WITH(alias(\"real\"));\n"
	"#define AS(f, suffix) int f(int n) asm(#f suffix); int f(int n) { return n * __LINE__; }\n"
	"AS(lto, \".lto_priv.0\")\n"
	"AS(thin, \".llvm.123\")\n"
	"AS(body, \".cfi\")\n"
	"AS(special, \".specialized.1\")\n"
	"static inline long __do_sys_seek(unsigned int fd, const char *path, long to, short how)\n"
	"{ return sink(fd + *path + to + how); }\n"
	"#define WRAP(f) long f(const struct pt_regs *regs) { const long *w = regs->words;"
	" return __do_sys_seek(w[14], (char *)w[13], w[12], w[__LINE__ % 8]); }\n"
	"WRAP(__x64_sys_seek)\n"
	"WRAP(__ia32_sys_seek)\n";

#define CC_WITH(cc, flags)	cc " -O2 -g " flags " -c m.c && ld -r --build-id -o m.ko m.o"
#define GCC(flags)		CC_WITH("gcc", flags)
#define CLANG(flags)		CC_WITH("clang", flags)
#define PACK(how)		" && objcopy --compress-debug-sections=" how " m.ko"
#define BTF			" && pahole -J m.ko"

static char root[32] = "/tmp/kftrace-forms-XXXXXX";
static struct typedb *typedb;
static const char *said;

/* Runs @script in an empty directory, and reads the types of the m.ko that it leaves. */
static struct unit *build(const char *script)
{
	static int builds;

	char *home __free(free) = xasprintf("%s/%d", root, builds++);
	char *command __free(free) = xasprintf("mkdir %s && cd %s && cat >m.c && %s", home, home,
					       script);
	char *path __free(free) = xasprintf("%s/m.ko", home);
	FILE *shell = popen(command, "w");
	struct unit *types;

	fputs(source, shell);
	assert_int_equal(pclose(shell), 0);
	typedb_free(typedb);
	typedb = typedb_new((const char **)&path, 1);
	messages_begin();
	types = typedb_unit(typedb, "m", NULL);
	said = messages_end();
	return types;
}

static void assert_declares(struct unit *types, const char *symbol, const char *expected)
{
	const struct prototype *prototype = unit_prototype(types, symbol, 0, 1);

	char *text __free(free) = prototype ? prototype_declaration(prototype) : NULL;

	assert_string_equal(text ?: "none", expected);
}

static void count_instance(struct instance *instance, void *count)
{
	*(int *)count += !strcmp(instance->name, "take") && instance_is_from(instance, "m.c");
}

static void assert_complete(const char *script)
{
	struct unit *types = build(script);
	const struct type *table;
	int count = 0;
	bool percpu;
	u64 value;

	assert_string_equal(said, "");
	assert_non_null(types);
	assert_declares(types, "take", "int take(struct table *table, struct cell cell)");
	table = type_target(unit_prototype(types, "take", 0, 1)->parameters->type);
	assert_int_equal(table->size, 32);
	assert_int_equal(table->members[0].type->target->count, 3);
	assert_int_equal(table->members[1].type->members[1].type->enumerators[1].value, 7);
	assert_int_equal(types_find(types, "struct cell")->size, 8);
	assert_int_equal(types_variable(types, "one", &percpu)->size, 32);
	assert_non_null(types_enumerator(types, "HIGH", &value));
	instances_walk(typedb_binary(typedb, "m", NULL), count_instance, &count);
	assert_int_equal(count, 1);
}

static void split_dwarf_is_read(void **state)
{
	assert_complete(GCC("-gsplit-dwarf -gdwarf-4"));
	assert_complete(GCC("-gsplit-dwarf -gdwarf-5"));
	assert_complete(CLANG("-gsplit-dwarf -gdwarf-5"));
}

static void missing_dwo_is_named(void **state)
{
	assert_null(unit_prototype(build(GCC("-gsplit-dwarf") " && rm m.dwo"), "take", 0, 1));
	assert_contains(said, "/m.dwo is missing");
	build(GCC("-gsplit-dwarf") " && echo 'int more;' >>m.c && gcc -g -gsplit-dwarf -c m.c");
	assert_contains(said, "/m.dwo cannot be used");
}

static void type_units_are_read(void **state)
{
	assert_complete(GCC("-fdebug-types-section -gdwarf-4"));
	assert_complete(GCC("-fdebug-types-section -gdwarf-5"));
}

static void compressed_sections_are_read(void **state)
{
	assert_complete(GCC("") PACK("zlib"));
	assert_complete(GCC("") PACK("zlib-gnu"));
	assert_complete(GCC("") PACK("zstd"));
	assert_complete(GCC("-fdebug-types-section -gdwarf-5") PACK("zstd"));
	assert_complete(GCC("-fdebug-types-section -gdwarf-4") PACK("zlib"));
	assert_null(build(GCC("") PACK("zstd")
			  " && LC_ALL=C sed -i 's/\\xb5\\x2f\\xfd/bad/' m.ko"));
	assert_contains(said, "a debug section is damaged");
}

#define DETACH(to) \
	" && mkdir .debug && objcopy --only-keep-debug m.ko " to \
	" && objcopy -g --add-gnu-debuglink=" to " m.ko"

static void linked_dwarf_wins_over_btf(void **state)
{
	assert_complete(GCC("") BTF DETACH("symbols"));
	assert_complete(GCC("") BTF DETACH(".debug/m.dbg"));
}

/* dwz takes no module, so this is linked like a kernel. */
#define SHARED	"gcc -O2 -g -shared -nostdlib -Wl,--build-id=0xabcdef -o m.ko m.c" \
		" && cp m.ko n.ko && dwz -m $PWD/shared m.ko n.ko"

static void shared_dwarf_is_read(void **state)
{
	struct unit *types;

	build(SHARED);
	types = typedb_unit(typedb, KFT_KERNEL_NAME, "abcdef");
	assert_declares(types, "take", "int take(struct table *table, struct cell cell)");
	assert_int_equal(types_find(types, "struct cell")->size, 8);
	build(SHARED " && rm shared");
	messages_begin();
	types = typedb_unit(typedb, KFT_KERNEL_NAME, "abcdef");
	assert_contains(messages_end(), "/shared, which is missing");
	assert_null(types);
}

static void assert_count_follows(struct unit *types, const char *symbol, unsigned int number)
{
	struct signature *signature = signature_new(unit_prototype(types, symbol, 0, 1),
						    ARCH_X86_64);

	assert_non_null(signature);
	assert_int_equal(signature->parameters[1].pieces->number, number);
	signature_free(signature);
}

static void assert_names_lead_to_prototypes(struct unit *types)
{
	static const char *const kept[] = { "lto.lto_priv.0", "body.cfi", "real", "other" };

	assert_count_follows(types, "either", 1);
	assert_count_follows(types, "ordinary", 2);
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
		const struct prototype *prototype = unit_prototype(types, kept[i], 0, 1);

		assert_non_null(prototype);
		assert_false(prototype->is_clone);
		assert_int_equal(prototype->result->size, 4);
		assert_string_equal(prototype->parameters->name, i < 2 ? "n" : "first");
	}
}

static void any_name_finds_the_prototype(void **state)
{
	static const char *const scripts[] = { GCC(""), CLANG("") };

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct unit *types = build(scripts[i]);

		assert_names_lead_to_prototypes(types);
		assert_declares(types, "thin.llvm.123", "int thin.llvm.123(int n)");
		assert_declares(types, "thin", "int thin(int n)");
		assert_null(unit_prototype(types, "thin", 0, 2));
		assert_true(unit_prototype(types, "special.specialized.1", 0, 1)->is_clone);
	}
}

static void suffixes_are_classified(void **state)
{
	assert_int_equal(suffix_kind("f"), SUFFIX_NONE);
	assert_int_equal(suffix_kind("f.localalias"), SUFFIX_RENAMED);
	assert_int_equal(suffix_kind("f.__uniq.12.llvm.34.cfi"), SUFFIX_CLANG_STATIC);
	assert_int_equal(suffix_kind("f.lto_priv.0.isra.0"), SUFFIX_CLONE);
	assert_int_equal(suffix_kind("f.cfi_jt"), SUFFIX_CLONE);
	assert_int_equal(suffix_kind("f.7"), SUFFIX_CLONE);
	assert_int_equal(clone_origin_size("f.llvm.1"), 1);
	assert_int_equal(clone_origin_size("f.part.0.isra.0"), 0);
	assert_int_equal(clone_origin_size("f"), 0);
}

static void wrapper_has_the_parameters_of_its_call(void **state)
{
	struct unit *types = build(GCC(""));
	struct signature *made = signature_new(unit_prototype(types, "__x64_sys_seek", 0, 1),
					       ARCH_X86_64);

	assert_int_equal(made->nr_parameters, 5);
	assert_int_equal(made->nr_registers, 1);
	assert_string_equal(made->parameters[1].name, "fd");
	assert_string_equal(made->parameters[1].pieces->fetch, "+112($arg1)");
	assert_string_equal(made->parameters[2].string, "path.text");
	assert_string_equal(made->parameters[4].pieces->fetch, "+56($arg1)");
	assert_int_equal(made->parameters[4].pieces->size, 2);
	assert_int_equal(unit_prototype(types, "__ia32_sys_seek", 0, 1)->nr_parameters, 1);
	signature_free(made);
}

static void event_format_gives_parameters(void **state)
{
	char format[] = "\tfield:int common_pid;\toffset:4;\n\n"
			"\tfield:int __syscall_nr;\toffset:8;\tsize:4;\tsigned:1;\n"
			"\tfield:unsigned fd;\toffset:16;\tsize:8;\tsigned:0;\n"
			"\tfield:const char *const * argv;\toffset:24;\n"
			"\tfield:struct absent __attribute__((user)) * a;\toffset:32;\n"
			"\tfield:const enum lane lane;\toffset:40;\n"
			"\tfield:absent_t b;\toffset:48;\n"
			"\tfield:__data_loc char[] __argv_val;\toffset:56;\n";
	struct pool pool = { 0 };
	struct prototype body = *syscall_from_format(&pool, build(GCC("")), format);

	char *text __free(free) = NULL;

	body.name = "f";
	text = prototype_declaration(&body);
	assert_string_equal(text, "f(unsigned int fd, const char *const *argv, struct absent *a, const enum lane lane, unsigned long b)");
	pool_free(&pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(split_dwarf_is_read),
		cmocka_unit_test(missing_dwo_is_named),
		cmocka_unit_test(type_units_are_read),
		cmocka_unit_test(compressed_sections_are_read),
		cmocka_unit_test(linked_dwarf_wins_over_btf),
		cmocka_unit_test(shared_dwarf_is_read),
		cmocka_unit_test(any_name_finds_the_prototype),
		cmocka_unit_test(suffixes_are_classified),
		cmocka_unit_test(wrapper_has_the_parameters_of_its_call),
		cmocka_unit_test(event_format_gives_parameters),
	};
	char remove[64];
	int failed;

	if (!mkdtemp(root))
		return 1;
	unsetenv("KFTRACE_TYPES");
	/* A cached object would name the .dwo file of an earlier build. */
	setenv("CCACHE_DISABLE", "1", 1);
	failed = cmocka_run_group_tests_name("dwarf forms", tests, NULL, NULL);
	typedb_free(typedb);
	snprintf(remove, sizeof(remove), "rm -r %s", root);
	return system(remove) || failed;
}
