// SPDX-License-Identifier: GPL-2.0
/* A second compilation unit, whose names clash with those of first.c. */
struct hidden { int secret[5]; } hidden;
struct clash { long b, c; } second_clash;

static int twin(char second, int more)
{
	return second * more;
}

int (*second_twin)(char, int) = twin;
