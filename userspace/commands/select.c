// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "commands/command.h"
#include "commands/select.h"
#include "rules/arg_specs.h"

const struct option select_words[] = {
	{ "func", required_argument, NULL, 'l' },
	{ "root", required_argument, NULL, 'g' },
	{ "pid", required_argument, NULL, 'P' },
	{ "comm", required_argument, NULL, SELECT_COMM },
	{ "request", required_argument, NULL, SELECT_REQUEST },
	{ "cpu", required_argument, NULL, SELECT_CPU },
	{ "from", required_argument, NULL, SELECT_FROM },
	{ "to", required_argument, NULL, SELECT_TO },
	{ "slower-than", required_argument, NULL, SELECT_SLOWER },
	{ "if", required_argument, NULL, SELECT_IF },
	{ "max-graph-depth", required_argument, NULL, SELECT_DEPTH },
	{ 0 }
};

static int add_ranges(struct range_list *list, const char *option, const char *value)
{
	char *copy __free(free) = xstrdup(value), *rest = copy;
	bool valid = true;

	while (rest && valid) {
		char *last = strsep(&rest, ",:"), *first = strsep(&last, "-");
		struct number_range range = { 0 };

		valid = parse_number(first, 10, &range.first) &&
			parse_number(last ?: first, 10, &range.last) && range.first <= range.last;
		array_add(list->ranges, list->count, range);
	}
	return valid ? 0 : complain("%s '%s': expected numbers and ranges, as in 0,2-3", option,
				    shown(value));
}

static int set_time(u64 *ns, const char *option, const char *value)
{
	if (parse_duration(value, ns))
		return 0;
	return complain("%s '%s': expected a number and one of ns, us, ms and s, as in 50us",
			option, shown(value));
}

static struct pruning *pruning_of(struct selection *selection)
{
	selection->pruning = selection->pruning ?: xcalloc(1, sizeof(*selection->pruning));
	return selection->pruning;
}

static int add_condition(struct pruning *pruning, const char *value)
{
	struct arg_spec spec;

	if (arg_spec_parse(&spec, "--if", SPEC_IF, value))
		return -1;
	patterns_append(&pruning->conditional, spec.pattern);
	array_add(pruning->conditions.all, pruning->conditions.count,
		  recorded_condition_new("--if", &spec.pattern, spec.function, spec.text));
	arg_spec_free(&spec);
	return 0;
}

int select_option(struct selection *selection, int option, const char *value)
{
	selection->narrowed = true;
	switch (option) {
	case 'l':
		return patterns_add(&selection->functions, value);
	case 'g':
		return patterns_add(&selection->roots, value);
	case 'n':
		return patterns_add(&pruning_of(selection)->notrace, value);
	case SELECT_IF:
		return add_condition(pruning_of(selection), value);
	case SELECT_DEPTH:
		return parse_positive("--max-graph-depth", "a number of levels", value,
				      &pruning_of(selection)->max_depth);
	case 'P':
		return add_ranges(&selection->tasks, "--pid", value);
	case SELECT_REQUEST:
		return add_ranges(&selection->requests, "--request", value);
	case SELECT_CPU:
		return add_ranges(&selection->cpus, "--cpu", value);
	case SELECT_COMM:
		array_add(selection->comms.all, selection->comms.count, value);
		return 0;
	case SELECT_FROM:
		return period_parse(&selection->period, &selection->period.from, "--from", value);
	case SELECT_TO:
		return period_parse(&selection->period, &selection->period.to, "--to", value);
	case SELECT_SLOWER:
		selection->by_duration = true;
		return set_time(&selection->slower_ns, "--slower-than", value);
	default:
		return -1;
	}
}
