// SPDX-License-Identifier: GPL-2.0
/* Reading types and prototypes from BTF that the tests build with libbpf. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <gelf.h>
#include <unistd.h>

#include "base/memory.h"
#include "debuginfo/btf.h"
#include "tests/test.h"

static void add_section(Elf *elf, u32 name, u32 kind, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	data->d_buf = (void *)bytes;
	data->d_size = size;
	elf64_getshdr(section)->sh_name = name;
	elf64_getshdr(section)->sh_type = kind;
}

/* Takes over @btf, and reads it back from an ELF file. */
static struct btf_reader *try_reader(struct btf *btf, struct btf_error *error)
{
	static const char names[] = "\0.shstrtab\0.BTF";
	int fd = scratch_open();
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct btf_reader *reader;
	const void *bytes;
	Elf *elf;
	u32 size;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	elf64_newehdr(elf)->e_shstrndx = 1;
	bytes = btf__raw_data(btf, &size);
	add_section(elf, 1, SHT_STRTAB, names, sizeof(names));
	add_section(elf, 11, SHT_PROGBITS, bytes, size);
	assert_true(elf_update(elf, ELF_C_WRITE) > 0);
	elf_end(elf);
	btf__free(btf);
	reader = btf_reader_open("m", path, error);
	free(path);
	close(fd);
	return reader;
}

static struct btf_reader *open_reader(struct btf *btf)
{
	struct btf_error error;
	struct btf_reader *reader = try_reader(btf, &error);

	assert_non_null(reader);
	return reader;
}

static void assert_text(char *text, const char *wanted)
{
	assert_string_equal(text, wanted);
	free(text);
}

static void prototypes_read_as_c(void **state)
{
	struct btf *btf = btf__new_empty();
	int byte = btf__add_int(btf, "char", 1, BTF_INT_SIGNED);
	int text = btf__add_ptr(btf, btf__add_type_tag(btf, "user", btf__add_const(btf, byte)));
	int rows = btf__add_ptr(btf, btf__add_array(btf, byte, byte, 4));
	int hook = btf__add_ptr(btf, btf__add_func_proto(btf, 0));
	int shape = btf__add_func_proto(btf, text);
	const struct prototype *prototype;
	struct btf_reader *reader;
	bool percpu;

	btf__add_func_param(btf, "text", text);
	btf__add_func_param(btf, "rows", rows);
	btf__add_func_param(btf, "ho\033k", hook);
	btf__add_func_param(btf, NULL, 0);
	btf__add_func(btf, "f", BTF_FUNC_STATIC, shape);
	btf__add_func(btf, "twin", BTF_FUNC_STATIC, shape);
	btf__add_func(btf, "twin", BTF_FUNC_STATIC, shape);
	btf__add_var(btf, "v", BTF_VAR_STATIC, rows);
	reader = open_reader(btf);
	prototype = btf_reader_prototype(reader, "f");
	assert_text(prototype_declaration(prototype),
		    "const char *f(const char *text, char (*rows)[4], void (*ho?k)(), ...)");
	assert_true(prototype->parameters[0].type->is_user);
	assert_false(prototype->parameters[1].type->is_user);
	assert_text(type_declaration(btf_reader_variable(reader, "v", &percpu), NULL), "char (*)[4]");
	assert_null(btf_reader_prototype(reader, "twin"));
	assert_false(btf_reader_is_checked(reader));
	assert_null(btf_reader_prototype(reader, "v"));
	btf_reader_free(reader);
}

static void namesakes_share_only_what_is_certain(void **state)
{
	struct btf *btf = btf__new_empty();
	int single = btf__add_ptr(btf, btf__add_struct(btf, "single", 0));
	int twice = btf__add_ptr(btf, btf__add_struct(btf, "twice", 0));
	int shape = btf__add_func_proto(btf, 0);
	struct btf_reader *reader;

	btf__add_func_param(btf, "name", single);
	btf__add_decl_tag(btf, "bpf_kfunc", btf__add_func(btf, "f", BTF_FUNC_STATIC, shape), -1);
	shape = btf__add_func_proto(btf, 0);
	btf__add_func_param(btf, "name", twice);
	btf__add_func(btf, "g", BTF_FUNC_STATIC, shape);
	btf__add_struct(btf, "twice", 8);
	reader = open_reader(btf);
	assert_true(btf_reader_is_checked(reader));
	assert_text(prototype_declaration(btf_reader_shared_prototype(reader, "f")),
		    "void f(struct single *)");
	assert_null(btf_reader_shared_prototype(reader, "g"));
	btf_reader_free(reader);
}

static void padding_hints_at_alignment(void **state)
{
	struct btf *btf = btf__new_empty();
	int byte = btf__add_int(btf, "char", 1, BTF_INT_SIGNED);
	int word = btf__add_int(btf, "long", 8, BTF_INT_SIGNED);
	int tail = btf__add_struct(btf, "tail", 16);
	struct btf_reader *reader;

	btf__add_field(btf, "a", word, 0, 0);
	btf__add_struct(btf, "hole", 32);
	btf__add_field(btf, "a", word, 0, 0);
	btf__add_field(btf, "b", word, 128, 0);
	btf__add_field(btf, "c", word, 192, 0);
	btf__add_struct(btf, "outer", 16);
	btf__add_field(btf, "a", tail, 0, 0);
	btf__add_struct(btf, "natural", 32);
	btf__add_field(btf, "a", word, 0, 0);
	btf__add_field(btf, "b", byte, 64, 0);
	btf__add_field(btf, "c", word, 128, 0);
	btf__add_field(btf, "d", byte, 192, 0);
	reader = open_reader(btf);
	assert_true(btf_reader_type(reader, "struct tail")->overpadded);
	assert_true(btf_reader_type(reader, "struct hole")->overpadded);
	assert_true(btf_reader_type(reader, "struct outer")->overpadded);
	assert_false(btf_reader_type(reader, "struct natural")->overpadded);
	btf_reader_free(reader);
}

static void layouts_and_enums(void **state)
{
	struct btf *btf = btf__new_empty();
	int word = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	const struct type *type;
	struct btf_reader *reader;

	btf__add_struct(btf, "s", 8);
	btf__add_field(btf, "a", word, 0, 0);
	btf__add_field(btf, "b", word, 35, 5);
	btf__add_struct(btf, "packed", 8);
	btf__add_field(btf, "a", word, 8, 0);
	btf__add_enum(btf, "s", 4);
	btf__add_enum_value(btf, "MINUS", -2);
	btf__add_enum64(btf, "wide", 8, false);
	btf__add_enum64_value(btf, "BIG", 1ULL << 40);
	reader = open_reader(btf);
	type = btf_reader_type(reader, "struct s");
	assert_int_equal(type->align, 4);
	assert_int_equal(type->members[1].bit_offset, 35);
	assert_int_equal(type->members[1].bit_size, 5);
	assert_int_equal(btf_reader_type(reader, "struct packed")->align, 1);
	assert_int_equal(btf_reader_type(reader, "enum s")->enumerators[0].value, -2ULL);
	assert_int_equal(btf_reader_type(reader, "enum wide")->enumerators[0].value, 1ULL << 40);
	assert_null(btf_reader_type(reader, "s"));
	btf_reader_free(reader);
}

static void damage_leads_nowhere(void **state)
{
	struct btf *btf = btf__new_empty();
	struct btf_error error;
	struct btf_reader *reader;
	bool percpu;

	btf__add_typedef(btf, "itself", 1);
	btf__add_var(btf, "endless", BTF_VAR_STATIC, btf__add_ptr(btf, 2));
	reader = open_reader(btf);
	assert_int_equal(type_plain(btf_reader_type(reader, "itself"))->kind, TYPE_OPAQUE);
	assert_text(type_declaration(btf_reader_variable(reader, "endless", &percpu), NULL),
		    "? ********************************");
	btf_reader_free(reader);
	assert_null(btf_reader_open("m", "/dev/null", &error));
	assert_null(error.advice);
}

/* From 1.3 on, libbpf checks the type ids itself, and refuses the whole BTF. */
static void missing_type_leads_nowhere(void **state)
{
	struct btf *btf = btf__new_empty();
	struct btf_error error;
	struct btf_reader *reader;

	btf__add_typedef(btf, "beyond", 1000);
	reader = try_reader(btf, &error);
	if (libbpf_major_version() > 1 || libbpf_minor_version() >= 3) {
		assert_null(reader);
		assert_string_equal(error.text, "the BTF of m is damaged");
		return;
	}
	assert_non_null(reader);
	assert_int_equal(type_plain(btf_reader_type(reader, "beyond"))->kind, TYPE_OPAQUE);
	btf_reader_free(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prototypes_read_as_c),
		cmocka_unit_test(namesakes_share_only_what_is_certain),
		cmocka_unit_test(padding_hints_at_alignment),
		cmocka_unit_test(layouts_and_enums),
		cmocka_unit_test(damage_leads_nowhere),
		cmocka_unit_test(missing_type_leads_nowhere),
	};

	return cmocka_run_group_tests_name("btf", tests, NULL, NULL);
}
