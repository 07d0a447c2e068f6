// SPDX-License-Identifier: GPL-2.0
/* Which name a number gets, and above all when it must get none. */
#include "tests/test.h"
#include "tests/types.h"
#include "trace/value_names.h"
#include "views/json_names.h"

static const char *as_flags(const char *type_name, const u64 *values, size_t count, u64 number)
{
	static const char *const letters[] = { "A", "B", "C", "D", "E", "F", "G" };
	static char text[VALUE_NAME_MAX];
	struct enumerator all[ARRAY_SIZE(letters)];
	struct type type = { TYPE_ENUM, type_name, .size = 4, .count = count, .enumerators = all };

	for (size_t i = 0; i < count; i++)
		all[i] = (struct enumerator){ letters[i], values[i] };
	return flags_spell_enum(text, &type, number) ?: "";
}

#define AS_FLAGS(name, number, ...) \
	as_flags(name, (u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64), number)

static void only_sets_of_flags_are_spelt(void **state)
{
	assert_string_equal(AS_FLAGS(NULL, 0x15, 0, 1, 2, 4), "B|D|0x10");
	assert_string_equal(AS_FLAGS("mode", 7, 1, 2, 4, 3, -1ULL), "A|B|C");
	assert_string_equal(AS_FLAGS("top", -0x7fffffffULL, 1, 2, -0x80000000ULL), "A|C");
	assert_string_equal(AS_FLAGS("unknown_bits", 8, 1, 2, 4), "");
	assert_string_equal(AS_FLAGS("three_states", 3, 0, 1, 2), "");
	assert_string_equal(AS_FLAGS("five_states", 5, 0, 1, 2, 3, 4), "");
	assert_string_equal(AS_FLAGS("codes", 5, 1, 2, 4, 17), "");
	assert_string_equal(AS_FLAGS("bus_width", 6, 1, 2, 4, 8), "");
}

static struct value_names names_from(const char *constants)
{
	char *copy __free(free) = xstrdup(constants);
	struct value_names names = { 0 };

	assert_true(value_names_load(&names, copy));
	return names;
}

static const char *command(struct value_names *names, const char *module, const char *func,
			   const char *parameter, u64 number)
{
	static const struct type t_uint = INTEGER("unsigned int", 4, false);
	static char text[VALUE_NAME_MAX];
	struct symbols *symbols = symbols_new();
	struct symbol function = { .name = func };
	struct ioctl_call call = { &function, symbols, IOCTL_NEVER, false };
	const char *name;

	symbols_add(symbols, xstrdup("image 0 vmlinux 0 0 0 -\nimage 1 drm 0 0 0 -\n"
				     "image 2 virtio_gpu 0 0 0 -\nimage 3 nvidia_uvm 0 0 0 -\n"));
	for (size_t i = 0; i < symbols->nr_images; i++) {
		if (!strcmp(symbols->images[i]->name, module))
			function.image = symbols->images[i];
	}
	call.role = ioctl_role(&function, &(struct slot){ .name = parameter, .type = &t_uint });
	name = call.role ? value_names_command(names, text, number, call) : NULL;
	symbols_free(symbols);
	return name ?: "";
}

static void the_function_chooses_a_command(void **state)
{
	struct value_names names __cleanup(value_names_free) = names_from(
		"gfp 1 __GFP_DMA\nexternal 3\nlater kind\n"
		"ioctl 0x1 FIBMAP\nuser_ioctl 0x1 UVM_RESERVE_VA\n"
		"ioctl 0x5401 TCGETS\nioctl 0x7004 RTC_UIE_OFF\nioctl 0x7004 PHN_NOT_OH\n"
		"ioctl 0x40046b04 SPI_IOC_SPEED\nuser_ioctl 0x40046b04 MY_SET\n"
		"ioctl 0xc0106441 DRM_IOCTL_VIRTGPU_MAP virtio-gpu\n"
		"ioctl 0xc0106441 DRM_IOCTL_QXL_MAP qxl\nioctl 0xc0106442 DRM_IOCTL_QXL_X qxl\n");
	static const struct {
		const char *module, *func, *parameter;
		u64 number;
		const char *want;
	} rows[] = {
		{ "nvidia_uvm", "handle_ioctl", "cmd", 1, "UVM_RESERVE_VA" },
		{ "vmlinux", "do_vfs_ioctl", "cmd", 1, "" },
		{ "vmlinux", "do_vfs_ioctl", "cmd", 0x5401, "TCGETS" },
		{ "vmlinux", "do_vfs_ioctl", "fd", 0x5401, "" },
		{ "vmlinux", "do_vfs_ioctl", "cmd", 1ULL << 40 | 0x5401, "" },
		{ "vmlinux", "do_fcntl", "cmd", 0x5401, "" },
		{ "nvidia_uvm", "uvm_ioctl", "cmd", 0x5401, "_IO('T', 0x1)" },
		{ "nvidia_uvm", "uvm_ioctl", "cmd", 0x30000001, "" },
		{ "nvidia_uvm", "uvm_ioctl", "cmd", 300, "" },
		{ "vmlinux", "do_vfs_ioctl", "cmd", 0x7004, "_IO('p', 0x4)" },
		{ "vmlinux", "rtc_dev_ioctl", "cmd", 0x7004, "RTC_UIE_OFF" },
		{ "vmlinux", "do_vfs_ioctl", "cmd", 0x40046b04, "MY_SET" },
		{ "vmlinux", "spi_ioctl", "cmd", 0x40046b04, "SPI_IOC_SPEED" },
		{ "drm", "drm_ioctl", "cmd", 0xc0106441, "DRM_IOCTL_VIRTGPU_MAP" },
		{ "drm", "copy_in", "cmd", 0xffffffffc0106441, "DRM_IOCTL_VIRTGPU_MAP" },
		{ "drm", "drm_ioctl", "cmd", 0xc0106442, "_IOWR('d', 0x42, 16)" },
		{ "drm", "copy_in", "cmd", 0xc0106442, "" },
		{ "vmlinux", "vcpu_run", "ioctl", 0x8004ae01, "_IOR(0xae, 0x1, 4)" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_string_equal(command(&names, rows[i].module, rows[i].func, rows[i].parameter,
					    rows[i].number), rows[i].want);
}

static void a_pointer_has_the_name_of_its_time(void **state)
{
	struct value_names names __cleanup(value_names_free) = { 0 };
	struct symbols *listed = symbols_new();
	char text[VALUE_NAME_MAX];

	/* The first was still loaded when its variable was stored. The third's list is lost. */
	assert_true(pointees_add(&names.pointees, xstrdup(
		"image 1 one 10 0 0 -\n1000 20 d table\nimage 2 two 30 0 0 -\n1008 40 t run.cold\n"
		"image 3 three 0 0 0 -\n2000 8 d other\n")));
	symbols_add(listed, xstrdup("image 1 one 10 11 20 -\nimage 2 two 30 31 0 -\n"));
	pointees_adopt_times(&names.pointees, listed);
	symbols_free(listed);

	assert_string_equal(value_names_pointer(&names, text, 0x1008, 15), "&table+0x8");
	assert_null(value_names_pointer(&names, text, 0x1020, 15));
	assert_null(value_names_pointer(&names, text, 0x1008, 25));
	assert_string_equal(value_names_pointer(&names, text, 0x1008, 35), "run.cold");
	assert_null(value_names_pointer(&names, text, 0x2000, 35));
}

static void json_names_end_where_there_is_no_room(void **state)
{
	char text[2 * sizeof(struct json_names)];
	struct writer out = writer_on(text, sizeof(text));
	struct json json = json_fragment(&out);
	struct json_names names;

	json_names_start(&names);
	names.path[0].name = "a\"b";
	names.path[1].name = NULL;
	for (names.path[1].count = 1; names.path[1].count < 1000; names.path[1].count++)
		json_names_add(&names, 1, "f");
	json_names_write(&names, &json, "names");
	put_char(&out, '\0');
	assert_ptr_equal(strstr(text, ",\"names\":{\"a?b[0]\":\"f\",\"a?b[1]\":\"f\","), text);
	assert_string_equal(strstr(text, "\"f\",\"..."), "\"f\",\"...\":null}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_sets_of_flags_are_spelt),
		cmocka_unit_test(the_function_chooses_a_command),
		cmocka_unit_test(a_pointer_has_the_name_of_its_time),
		cmocka_unit_test(json_names_end_where_there_is_no_room),
	};

	return cmocka_run_group_tests_name("value_names", tests, NULL, NULL);
}
