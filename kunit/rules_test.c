// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the lists of rules in files such as "filter". An edit drops the rules that no longer have
 * any effect, and that must never change which functions the list selects.
 */
#include <kunit/test.h>

#include "config/rules.h"
#include "suites.h"

#define SHOWN_MAX	256

KUNIT_DEFINE_ACTION_WRAPPER(free_rules, kft_rules_free, struct kft_rules *);

static struct kft_rules *free_with_test(struct kunit *test, struct kft_rules *rules)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rules);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_rules, rules), 0);
	return rules;
}

static struct kft_rules *stage(struct kunit *test, const char *line)
{
	struct kft_rules *edits = free_with_test(test, kft_rules_new());
	struct kft_parse_error error;
	struct kft_pattern pattern;
	int found;

	while ((found = kft_pattern_next(&line, &pattern, &error)) > 0)
		KUNIT_ASSERT_EQ(test, kft_rules_stage(edits, &pattern, NULL), 0);
	KUNIT_ASSERT_EQ(test, found, 0);
	return edits;
}

static struct kft_rules *edit(struct kunit *test, const struct kft_rules *rules, const char *line)
{
	return free_with_test(test, kft_rules_edit(rules, stage(test, line)));
}

static const char *show(struct kunit *test, const struct kft_rules *rules)
{
	struct seq_file out = { .size = SHOWN_MAX - 1 };
	const struct kft_rule *rule;

	out.buf = kunit_kzalloc(test, SHOWN_MAX, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, out.buf);
	list_for_each_entry(rule, &rules->list, node) {
		if (out.count)
			seq_putc(&out, ' ');
		kft_rule_show(&out, rule);
	}
	return out.buf;
}

/* Writing @line must leave the rules @wanted, and so must writing @wanted back. */
static void expect_rules(struct kunit *test, const char *line, const char *wanted)
{
	struct kft_rules *rules = edit(test, NULL, line);

	KUNIT_EXPECT_STREQ_MSG(test, show(test, rules), wanted, "'%s'", line);
	KUNIT_EXPECT_EQ(test, rules->count, list_count_nodes(&rules->list));
	KUNIT_EXPECT_STREQ(test, show(test, edit(test, NULL, wanted)), wanted);
}

static void additions_keep_order_and_merge(struct kunit *test)
{
	expect_rules(test, "b a* c", "b a* c");
	expect_rules(test, "a b a", "b a");
	expect_rules(test, "a [m] a a:mod:m", "a a:mod:m");
	expect_rules(test, "*:mod:nvidia-uvm *", ":mod:nvidia_uvm *");
}

static void removal_drops_what_it_covers(struct kunit *test)
{
	expect_rules(test, "a b !a", "b");
	expect_rules(test, "a.isra.0 a:mod:m b !a", "b");
	expect_rules(test, "ab ac b !a*", "b");
	expect_rules(test, "a* !ab !a*", "");
	expect_rules(test, "a b* :mod:m !bc !*", "");
	expect_rules(test, "a:mod:m b*:mod:m !:mod:m", "");
}

static void removal_stays_only_where_it_matters(struct kunit *test)
{
	expect_rules(test, "!a", "");
	expect_rules(test, "a !b", "a");
	expect_rules(test, "a* !b", "a*");
	expect_rules(test, "a* !ab !ab", "a* !ab");
	expect_rules(test, "a !a.isra.0", "a !a.isra.0");
	expect_rules(test, "a !a:mod:m", "a !a:mod:m");
	expect_rules(test, "a* !ab ab", "a* ab");
	expect_rules(test, "a* !a*b c !a*", "c");
}

static void repeated_rule_leaves_no_leading_removal(struct kunit *test)
{
	expect_rules(test, "a* !ab a*", "a*");
}

static void edit_leaves_the_old_list_alone(struct kunit *test)
{
	struct kft_rules *old = edit(test, NULL, "a b*"), *new = edit(test, old, "!a c");
	struct kft_pattern pattern = { .name = "a" };

	KUNIT_EXPECT_STREQ(test, show(test, old), "a b*");
	KUNIT_EXPECT_STREQ(test, show(test, new), "b* c");
	KUNIT_EXPECT_TRUE(test, kft_rules_contain(old, &pattern));
	KUNIT_EXPECT_FALSE(test, kft_rules_contain(new, &pattern));
}

static void pending_rule_is_known_by_its_module(struct kunit *test)
{
	struct kft_rules *rules = edit(test, NULL, "a");
	struct kft_rule *rule = list_first_entry(&rules->list, struct kft_rule, node);

	strscpy(rule->found_in, "m", sizeof(rule->found_in));
	KUNIT_EXPECT_STREQ(test, show(test, rules), "a");
	rule->pending = true;
	KUNIT_EXPECT_STREQ(test, show(test, rules), "a:mod:m");
	KUNIT_EXPECT_STREQ(test, show(test, edit(test, rules, "!a:mod:m")), "");
}

static void too_many_rules_are_refused(struct kunit *test)
{
	struct kft_rules *edits = stage(test, "a");
	struct kft_pattern pattern = { .name = "b" };

	edits->count = KFT_RULES_MAX - 1;
	KUNIT_EXPECT_EQ(test, kft_rules_stage(edits, &pattern, NULL), 0);
	KUNIT_EXPECT_EQ(test, kft_rules_stage(edits, &pattern, NULL), -E2BIG);
	KUNIT_EXPECT_STREQ(test, show(test, edits), "a b");
}

/* Whether @rules select a function. The last rule that matches it decides. */
static bool selects(const struct kft_rules *rules, const char *symbol, const char *image)
{
	const struct kft_rule *rule;

	list_for_each_entry_reverse(rule, &rules->list, node)
		if (kft_name_matches(rule->name, symbol) && kft_module_matches(rule->module, image))
			return !rule->remove;
	return false;
}

static void assert_same_meaning(struct kunit *test, const char *line)
{
	static const char *const symbols[] = { "read", "read.isra.0", "reap", "load", "open" };
	static const char *const images[] = { KFT_KERNEL_NAME, "m", "n" };
	struct kft_rules *edits = stage(test, line);
	struct kft_rules *rules = free_with_test(test, kft_rules_edit(NULL, edits));
	unsigned int s, i;

	for (s = 0; s < ARRAY_SIZE(symbols); s++)
		for (i = 0; i < ARRAY_SIZE(images); i++)
			KUNIT_ASSERT_EQ_MSG(test, selects(rules, symbols[s], images[i]),
					    selects(edits, symbols[s], images[i]),
					    "%s [%s] after '%s'", symbols[s], images[i], line);
	kunit_release_action(test, free_rules, rules);
	kunit_release_action(test, free_rules, edits);
}

static void any_three_edits_keep_their_meaning(struct kunit *test)
{
	static const char *const patterns[] = {
		"*", "read", "read.isra.0", "rea*", "*ad", "read:mod:m", ":mod:m", "rea*:mod:*",
	};
	const unsigned int choices = 2 * ARRAY_SIZE(patterns);
	unsigned int number, rest, used, i;
	char line[64];

	for (number = 0; number < choices * choices * choices; number++) {
		for (i = 0, used = 0, rest = number; i < 3; i++, rest /= choices)
			used += scnprintf(line + used, sizeof(line) - used, "%s%s ",
					  rest % 2 ? "!" : "", patterns[rest % choices / 2]);
		assert_same_meaning(test, line);
	}
}

/* Neither pattern matches the other's text, yet both match read.isra.0. */
static void removal_reaches_clones(struct kunit *test)
{
	assert_same_meaning(test, "read !*.isra.0");
	assert_same_meaning(test, "read !*isra*");
	assert_same_meaning(test, "*.isra.0 !read");
}

static struct kunit_case rules_cases[] = {
	KUNIT_CASE(additions_keep_order_and_merge),
	KUNIT_CASE(removal_drops_what_it_covers),
	KUNIT_CASE(removal_stays_only_where_it_matters),
	KUNIT_CASE(repeated_rule_leaves_no_leading_removal),
	KUNIT_CASE(edit_leaves_the_old_list_alone),
	KUNIT_CASE(pending_rule_is_known_by_its_module),
	KUNIT_CASE(too_many_rules_are_refused),
	KUNIT_CASE_SLOW(any_three_edits_keep_their_meaning),
	KUNIT_CASE(removal_reaches_clones),
	{}
};

struct kunit_suite rules_suite = {
	.name = "kftrace_rules",
	.test_cases = rules_cases,
};
