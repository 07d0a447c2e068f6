// SPDX-License-Identifier: GPL-2.0
/*
 * BTF that is too new for libbpf, or damaged. This suite builds with any libbpf, so it spells BTF
 * out in words. TEST_LIBBPF is the version to expect, if not that which the library reports.
 */
#include <gelf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "debuginfo/btf_compat.h"
#include "debuginfo/typedb.h"
#include "tests/test.h"

#define INFO(kind, vlen)	((kind) << 24 | (vlen))
#define WORDS(...)		((struct words){ { __VA_ARGS__ }, sizeof((u32[]){ __VA_ARGS__ }) })

struct words {
	u32 word[16];
	size_t size;
};

/* Offsets in strings[]. */
enum { INT = 1, F = 5, X = 7 };
static const char strings[12] = "\0int\0f\0x";

/* Types 1 to 3, which make "int f(int x)". */
static const u32 function[] = {
	INT, INFO(BTF_KIND_INT, 0), 4, BTF_INT_SIGNED << 24 | 32,
	0, INFO(BTF_KIND_FUNC_PROTO, 1), 1, X, 1,
	F, INFO(BTF_KIND_FUNC, 0), 2,
};

/* A header with the fields of the layout section, and the rest behind it. */
struct blob {
	u16 magic;
	u8 version, flags;
	u32 hdr_len, type_off, type_len, str_off, str_len, layout_off, layout_len;
	u8 rest[256];
};

/* Builds BTF of function[] and @more. Its layout section claims @nr_kinds, and describes none. */
static struct blob make_blob(struct words more, u32 nr_kinds)
{
	struct blob blob = {
		.magic = BTF_MAGIC, .version = 1, .hdr_len = offsetof(struct blob, rest),
		.type_len = sizeof(function) + more.size, .str_len = sizeof(strings),
		.layout_len = 4 * nr_kinds,
	};

	blob.layout_off = nr_kinds ? blob.type_len : 0;
	blob.str_off = blob.type_len + blob.layout_len;
	memcpy(blob.rest, function, sizeof(function));
	memcpy(blob.rest + sizeof(function), more.word, more.size);
	memcpy(blob.rest + blob.str_off, strings, sizeof(strings));
	return blob;
}

static void add_section(Elf *elf, u32 name, u32 kind, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	data->d_buf = (void *)bytes;
	data->d_size = size;
	elf64_getshdr(section)->sh_name = name;
	elf64_getshdr(section)->sh_type = kind;
}

/* A module "m" for the running release. With @has_base, the blob is its .BTF.base too. */
static int write_module(const struct blob *blob, bool has_base)
{
	static const char names[] = "\0.shstrtab\0.modinfo\0.BTF\0.BTF.base\0.note";
	static const u32 build_id[] = { 4, 4, NT_GNU_BUILD_ID, 'G' | 'N' << 8 | 'U' << 16, 0x1234 };
	size_t size = blob->hdr_len + blob->str_off + sizeof(strings);
	int fd = scratch_open();
	struct utsname system;
	Elf64_Ehdr *header;
	char modinfo[128];
	Elf *elf;

	uname(&system);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	header = elf64_newehdr(elf);
	header->e_type = ET_REL;
	header->e_machine = EM_X86_64;
	header->e_shstrndx = 1;
	add_section(elf, 1, SHT_STRTAB, names, sizeof(names));
	add_section(elf, 11, SHT_PROGBITS, modinfo,
		    1 + sprintf(modinfo, "name=m%cvermagic=%s SMP", 0, system.release));
	add_section(elf, 20, SHT_PROGBITS, blob, size);
	add_section(elf, 35, SHT_NOTE, build_id, sizeof(build_id));
	if (has_base)
		add_section(elf, 25, SHT_PROGBITS, blob, size);
	assert_true(elf_update(elf, ELF_C_WRITE) > 0);
	elf_end(elf);
	return fd;
}

/* Returns the messages from reading @blob, and checks that f has a type only if there are none. */
static const char *read_module(struct blob blob, bool has_base)
{
	int fd = write_module(&blob, has_base);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct typedb *typedb = typedb_new((const char *const *)&path, 1);
	const char *messages;
	struct unit *types;

	messages_begin();
	types = typedb_unit(typedb, "m", NULL);
	typedb_unit(typedb, "m", NULL);
	messages = messages_end();
	assert_false(typedb_refused(typedb));
	assert_int_equal(!types, *messages != '\0');
	if (types) {
		char *text = prototype_declaration(unit_prototype(types, "f", 0, 1));

		assert_string_equal(text, "int f(int x)");
		free(text);
	}
	typedb_free(typedb);
	free(path);
	close(fd);
	return messages;
}

static const char *version(void)
{
	return getenv("TEST_LIBBPF") ?: libbpf_release();
}

static void assert_too_new(const char *messages, const char *what)
{
	char *wanted = xasprintf("kftrace: libbpf %s is too old for the BTF of m, which has %s; %s",
				 version(), what, "going on without its types\n");

	assert_contains(messages, wanted);
	assert_contains(messages, "a newer libbpf");
	assert_contains(messages, "'make static'");
	assert_contains(messages, "--debuginfo");
	assert_null(strstr(messages + 1, "kftrace: "));
	free(wanted);
}

static void assert_damaged(struct blob blob)
{
	const char *messages = read_module(blob, false);

	assert_contains(messages, "kftrace: the BTF of m is damaged");
	assert_null(strstr(messages, "libbpf"));
}

static void assert_needs(const char *since, const char *what, struct words type)
{
	const char *messages = read_module(make_blob(type, 0), false);

	if (strverscmp(version(), since) < 0)
		assert_too_new(messages, what);
	else
		assert_string_equal(messages, "");
}

static void old_kinds_are_read_under_a_long_header(void **state)
{
	assert_string_equal(read_module(make_blob(WORDS(0, INFO(BTF_KIND_PTR, 0), 1), 0), false),
			    "");
}

/* libbpf 0.3 refuses the first kind, misreads the next two, and gets out of step at the last. */
static void later_kinds_need_their_library(void **state)
{
	assert_needs("0.4", "types of kind FLOAT", WORDS(X, INFO(16, 0), 8));
	assert_needs("0.6", "types of kind DECL_TAG", WORDS(X, INFO(17, 0), 3, -1));
	assert_needs("0.6", "types of kind TYPE_TAG", WORDS(X, INFO(18, 0), 1));
	assert_needs("1.0", "types of kind ENUM64",
		     WORDS(X, INFO(19, 2), 8, F, 1, 1, X, -32, -1));
}

static void the_future_is_too_new(void **state)
{
	struct blob blob = make_blob(WORDS(0, INFO(BTF_KIND_PTR, 0), 1), 0);

	blob.type_len -= sizeof(struct btf_type) / 2;
	blob.version = 2;
	assert_too_new(read_module(blob, false), "a newer header");
	/* From 1.7 on, libbpf steps over a kind that the layout section describes. */
	if (strverscmp(version(), "1.7") >= 0)
		return;
	assert_too_new(read_module(make_blob(WORDS(0, INFO(21, 0), 0), 0), false),
		       "types of kind LOC_PROTO");
	assert_too_new(read_module(make_blob(WORDS(0, INFO(24, 0), 0), 25), false),
		       "types of kind 24");
}

static void a_distilled_base_is_not_read_as_the_kernel(void **state)
{
	struct blob blob = make_blob(WORDS(0, INFO(BTF_KIND_PTR, 0), 1), 0);

	assert_int_equal(!libbpf_has_distilled_base, strverscmp(version(), "1.5") < 0);
	if (!libbpf_has_distilled_base)
		assert_too_new(read_module(blob, true), "a distilled base (.BTF.base)");
}

static void damage_is_not_blamed_on_the_library(void **state)
{
	const struct blob sound = make_blob(WORDS(0, INFO(BTF_KIND_PTR, 0), 1), 0);
	struct blob blob;

	assert_damaged(make_blob(WORDS(0, 0, 0), 0));
	assert_damaged(make_blob(WORDS(-1, -1, -1), 0));
	assert_damaged(make_blob(WORDS(0, INFO(24, 0), 0), 0));
	assert_damaged(make_blob(WORDS(0x15151515, 0x15151515, 0x15151515), 0));
	assert_damaged(make_blob(WORDS(X, INFO(BTF_KIND_STRUCT, 0xffff), 8), 0));
	assert_damaged(make_blob(WORDS(X), 0));
	blob = sound;
	blob.magic++;
	assert_damaged(blob);
	blob = sound;
	blob.str_len += 1000;
	assert_damaged(blob);
	blob = sound;
	blob.rest[blob.str_off + blob.str_len - 1] = 'x';
	assert_damaged(blob);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(old_kinds_are_read_under_a_long_header),
		cmocka_unit_test(later_kinds_need_their_library),
		cmocka_unit_test(the_future_is_too_new),
		cmocka_unit_test(a_distilled_base_is_not_read_as_the_kernel),
		cmocka_unit_test(damage_is_not_blamed_on_the_library),
	};

	return cmocka_run_group_tests_name("libbpf", tests, NULL, NULL);
}
