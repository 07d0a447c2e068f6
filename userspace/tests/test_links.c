// SPDX-License-Identifier: GPL-2.0
/* The syntax of links. The case link-option compiles and runs them. */
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "diagnose/follow.h"
#include "rules/link.h"
#include "tests/test.h"

static void link_has_words_ends_and_conditions(void **state)
{
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };
	const struct link *link;

	assert_int_equal(links_add_option(&specs, " device io a:mod:m:x->y if z > 1=>b [m]:w "), 0);
	link = specs.links[0];
	assert_string_equal(link->name, "io");
	assert_true(link->device && !link->fresh);
	assert_string_equal(link->pair.ends[LEFT].text, "x->y");
	assert_string_equal(link->pair.conditions[LEFT], "z > 1");
	assert_string_equal(link->pair.ends[RIGHT].pattern.module, "m");
	assert_string_equal(link->pair.ends[RIGHT].text, "w");

	assert_int_equal(links_add_option(&specs, "a [m]:$retval => b:id"), 0);
	assert_string_equal(specs.links[1]->name, "a");
	assert_int_equal(specs.links[1]->pair.ends[LEFT].kind, SPEC_OUT);

	assert_int_equal(links_add_option(&specs, "a:item->data => call item->func"), 0);
	assert_string_equal(specs.links[2]->callback, "item->func");
}

static void bad_links_add_nothing(void **state)
{
	static const char *const bad[] = {
		"", "a:x", "a:x =>", "=> b:x", "a => b", "a:x => b:y => c:z", "a:x => b:$retval",
		"a:x if $retval => b:y", "a:$retval if x => b:y", "one two a:x => b:y",
		"a:x => b:y\n+log", "a,b:x => c:y", "a:x => call ", "a:x => call y\n+log",
		"fresh a:$retval => b:y", "name_of_thirty_two_characters_xx a:x => b:y",
	};
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };

	messages_mute(true);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(links_add_option(&specs, bad[i]), -1);
	assert_int_equal(specs.nr_links, 0);
	assert_int_equal(links_add_option(&specs, "a_function_with_a_very_long_name_1:x => b:y"), 0);
	assert_int_equal(links_add_option(&specs, "a_function_with_a_very_long_name_2:x => b:y"), -1);
	messages_mute(false);
}

static int add_file(struct arg_specs *specs, const char *text, size_t size)
{
	char path[] = "/tmp/kftrace-links-XXXXXX";
	int fd = mkstemp(path), err;

	assert_int_equal(write_all(fd, text, size), 0);
	close(fd);
	messages_mute(true);
	err = links_add_file(specs, path);
	messages_mute(false);
	unlink(path);
	return err;
}

static void file_may_come_from_any_editor(void **state)
{
	static const char text[] = "\xef\xbb\xbf# mine\r\nold\ta:x => b:y\r\n\r\n"
				   "new\tc:x => d:y\t# why\r\xef\xbb\xbf!old\re:x => f:y";
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };

	assert_int_equal(add_file(&specs, text, strlen(text)), 0);
	assert_int_equal(specs.nr_links, 2);
	assert_string_equal(specs.links[0]->name, "new");
	assert_string_equal(specs.links[0]->pair.ends[RIGHT].text, "y");
	assert_non_null(strstr(specs.links[1]->where, ":6: link"));
	assert_int_equal(add_file(&specs, "a\0:\0x\0", 6), -1);
}

static void mechanisms_are_listed_by_how(void **state)
{
	char *list __free(free) = follow_mechanisms("timer tracepoint\nrcu no\ntasklet no\n", "no");

	assert_string_equal(list, "rcu, tasklet");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(link_has_words_ends_and_conditions),
		cmocka_unit_test(bad_links_add_nothing),
		cmocka_unit_test(file_may_come_from_any_editor),
		cmocka_unit_test(mechanisms_are_listed_by_how),
	};

	return cmocka_run_group_tests_name("links", tests, NULL, NULL);
}
