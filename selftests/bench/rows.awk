# SPDX-License-Identifier: GPL-2.0
# Expands rows.txt into one line for each row: NAME|SHAPE|SETUP|REFERENCE|TARGET. The variable
# "contexts" lists the shapes that "each" stands for, and "machine" is the output of uname -m.

function row(suffix, shape) {
	print $1 suffix, shape, $3, $4 == "" ? "" : $4 suffix, machine == "aarch64" ? $6 : $5
}

BEGIN {
	FS = "[ \t]*[|][ \t]*"
	OFS = "|"
	count = split(contexts, context, " ")
}

/^(#|$)/ {
	next
}

$2 == "each" {
	for (i = 1; i <= count; i++)
		row(", " context[i], context[i])
	next
}

{
	row("", $2)
}
