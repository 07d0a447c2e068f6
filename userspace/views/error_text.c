// SPDX-License-Identifier: GPL-2.0
#include "views/error_text.h"

/* How many lines after a condition are searched for its outcome. */
#define BODY_LINES_MAX		12
#define SWITCH_LINES_MAX	1000

const char *error_text_line(const struct error_text *text, unsigned int number)
{
	const char *line = source_text(text->texts, &text->where, number);

	return line ? line + strspn(line, " \t") : NULL;
}

static bool is_in_word(char c)
{
	return isalnum((u8)c) || c == '_';
}

static bool has_word(const char *line, const char *word)
{
	for (const char *at = line; *word && (at = strstr(at, word)); at++) {
		if ((at == line || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
			return true;
	}
	return false;
}

static bool is_comment(const char *line)
{
	return *line == '/' || (*line == '*' && !is_in_word(line[1]));
}

bool error_text_gives(const struct error_text *text, unsigned int number, bool otherwise)
{
	const char *line = error_text_line(text, number), *name = text->error;

	if (!line || !isalpha((u8)name[*name == '-']) || strchr(name, ' '))
		return otherwise;
	return has_word(line, name) && !strstr(line, "==") && !strstr(line, "!=") &&
	       (has_word(line, "return") || strstr(line, "= "));
}

static bool leaves(const char *line)
{
	return has_word(line, "return") || has_word(line, "goto") || has_word(line, "break") ||
	       has_word(line, "continue");
}

/*
 * Returns the first line of the body of the condition at @check that gives the error or leaves.
 * Returns 0 if the body ends or branches before that.
 */
static unsigned int outcome_of(const struct error_text *text, unsigned int check, bool has_block)
{
	for (unsigned int number = check; number <= check + BODY_LINES_MAX; number++) {
		const char *line = error_text_line(text, number);

		if (line && is_comment(line))
			continue;
		if (!line || (number > check && (*line == '}' || *line == '#' ||
						 has_word(line, "if") || has_word(line, "else") ||
						 has_word(line, "case"))))
			break;
		if (leaves(line) || error_text_gives(text, number, false))
			return number;
		has_block |= !!strchr(line, '{');
		if (!has_block && strchr(line, ';'))
			break;
	}
	return 0;
}

static unsigned int result_of(const struct error_text *text, unsigned int check, bool has_block)
{
	unsigned int outcome = outcome_of(text, check, has_block);

	return error_text_gives(text, outcome, false) ? outcome : 0;
}

/* Returns the line of the only label that gives the error at once, or the line after the switch. */
static unsigned int result_of_switch(const struct error_text *text, unsigned int check)
{
	unsigned int found = 0, number;
	bool has_default = false;
	const char *line;
	int depth = 0;

	for (number = check; number < check + SWITCH_LINES_MAX; number++) {
		unsigned int result;

		line = error_text_line(text, number);
		if (!line)
			return 0;
		has_default |= depth == 1 && !strncmp(line, "default", 7);
		result = depth == 1 && (!strncmp(line, "default", 7) || !strncmp(line, "case", 4)) ?
			 result_of(text, number, true) : 0;
		if (result && found && result != found)
			return 0;
		if (result)
			found = result;
		depth += !!strchr(line, '{') - !!strchr(line, '}');
		if (depth <= 0 && *line == '}')
			break;
	}
	if (found || has_default)
		return found;
	number += 1 + !*(error_text_line(text, number + 1) ?: "");
	line = error_text_line(text, number);
	return line && !has_word(line, "if") && error_text_gives(text, number, false) ? number : 0;
}

unsigned int error_text_result(const struct error_text *text, unsigned int check)
{
	if (has_word(error_text_line(text, check) ?: "", "switch"))
		return result_of_switch(text, check);
	return result_of(text, check, false);
}

bool error_text_is_twin(const struct error_text *text, unsigned int number, unsigned int check)
{
	const char *line = error_text_line(text, number);
	unsigned int outcome = line && has_word(line, "if") ? outcome_of(text, number, false) : 0;
	const char *other = error_text_line(text, outcome_of(text, check, false));

	return outcome && (error_text_gives(text, outcome, false) ||
			   (other && !strcmp(error_text_line(text, outcome), other)));
}
