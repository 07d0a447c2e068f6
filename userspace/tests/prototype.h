/* SPDX-License-Identifier: GPL-2.0 */
/* A function with a parameter of every shape, for expressions to be tried on. */
#ifndef TESTS_PROTOTYPE_H
#define TESTS_PROTOTYPE_H

#include "tests/types.h"

static const struct type chr = INTEGER("char", 1, true), i32 = INTEGER("int", 4, true);
static const struct type u32_type = INTEGER("unsigned int", 4, false);
static const struct type u64_type = INTEGER("unsigned long", 8, false);
static const struct type constant = { TYPE_CONST, .size = 1, .align = 1, .target = &chr };
static const struct type string = POINTER(&constant), name = ARRAY(&chr, 8, 8);
static const struct type words = ARRAY(&u64_type, 200, 1600);
static const struct type user = {
	TYPE_POINTER, .size = 8, .align = 8, .is_user = true, .target = &i32
};
static const struct type mode = {
	TYPE_ENUM, "mode", .size = 4, .align = 4, .count = 2,
	.enumerators = (const struct enumerator[]){ { "MODE_OFF", 0 }, { "MODE_ON", 5 } },
};

static const struct type pair = STRUCT("pair", 8, 4, { "first", &i32, 0, 0 }, { "last", &i32, 32, 0 });
static const struct type node;
static const struct type next = POINTER(&node);
static const struct type node = STRUCT("node", 1648, 8,
	{ "next", &next, 0, 0 }, { NULL, &pair, 64, 0 }, { "flag", &u32_type, 137, 3 },
	{ "delta", &i32, 140, 5 }, { "mode", &mode, 160, 0 }, { "name", &name, 192, 0 },
	{ "from", &user, 256, 0 }, { "span", &pair, 320, 0 }, { "words", &words, 384, 0 });
static const struct type big = STRUCT("big", 24, 8, { "a", &u64_type, 0, 0 }, { "b", &next, 64, 0 },
				      { "c", &pair, 128, 0 });

static const struct parameter parameters[] = {
	{ "node", .type = &next }, { "cmd", .type = &u32_type }, { "span", .type = &pair },
	{ "big", .type = &big }, { "path", .type = &string }, { "arg", .type = &u64_type },
};

static const struct prototype prototype = {
	"f", &next, parameters, .nr_parameters = ARRAY_SIZE(parameters)
};

#endif /* TESTS_PROTOTYPE_H */
