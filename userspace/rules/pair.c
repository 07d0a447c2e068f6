// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "rules/pair.h"

int pair_parse_end(struct pair *pair, enum side side, const char *option, const char *text)
{
	char *copy __free(free) = trimmed(text, strlen(text));
	struct arg_spec *end = &pair->ends[side];
	char *condition;

	if (arg_spec_parse(end, option, SPEC_ARG, copy))
		return -1;
	condition = strstr(end->text, " if ");
	if (condition) {
		pair->conditions[side] = xstrdup(condition + strlen(" if "));
		*condition = '\0';
	}
	if (condition && !pair->of_recording && strstr(pair->conditions[side], "$retval"))
		return complain("%s '%s': a condition is tested at entry, so it cannot use $retval",
				option, shown(copy));
	if (!strstr(end->text, "$retval"))
		return 0;
	end->kind = SPEC_OUT;
	return side == LEFT ? 0 :
	       complain("%s '%s': only the left of a pair can use $retval", option, shown(copy));
}

int pair_parse(struct pair *pair, const char *option, const char *text)
{
	char *left __free(free) = NULL;
	const char *arrow = strstr(text, PAIR_ARROW);

	if (!arrow || strstr(arrow + 1, PAIR_ARROW))
		return complain("%s '%s': expected FUNCTION:EXPRESSION => FUNCTION:EXPRESSION" MORE
				"as in 'submit_bio:bio => bio_endio:bio', in quotes", option,
				shown(text));
	left = trimmed(text, (size_t)(arrow - text));
	return pair_parse_end(pair, LEFT, option, left) ?:
	       pair_parse_end(pair, RIGHT, option, arrow + strlen(PAIR_ARROW));
}

void pair_free(struct pair *pair)
{
	for (int side = LEFT; side < NR_SIDES; side++) {
		arg_spec_free(&pair->ends[side]);
		free(pair->conditions[side]);
	}
}
