# SPDX-License-Identifier: GPL-2.0
# Reads measurements, which are "KEY VALUE" lines, for the scripts that check and print them. A key
# appears once for each round.

NF == 2 {
	values[$1, ++rounds[$1]] = $2 + 0
}

function check(holds, complaint) {
	if (!holds)
		failures = failures "check failed: " complaint "\n"
}

# Returns the median of a key's values.
function get(key,    i, j, below, above) {
	for (i = 1; i <= rounds[key]; i++) {
		below = above = 0
		for (j = 1; j <= rounds[key]; j++) {
			below += values[key, j] < values[key, i]
			above += values[key, j] > values[key, i]
		}
		if (2 * below <= rounds[key] && 2 * above <= rounds[key])
			return values[key, i]
	}
	print "check failed: there is no figure " key > "/dev/stderr"
	exit 1
}

# Checks that every round gave @want, give or take the fraction @slack of it.
function expect(key, want, slack,    i, got) {
	get(key)
	for (i = 1; i <= rounds[key]; i++) {
		got = values[key, i]
		check(got >= want * (1 - slack) && got <= want * (1 + slack),
		      key " is " got ", not " want)
	}
}

function title(text, peer) {
	printf "\n%-44s %10s %10s %7s %8s\n", text, "kftrace", peer, "ratio", "target"
}

# The target is a ratio of at most 1 / @times; there is none if that is 0.
function row(name, format, ours, theirs, times) {
	printf "  %-42s %10s %10s %7.3f", name, sprintf(format, ours), sprintf(format, theirs),
	       ours / theirs
	if (times)
		printf " %8.3f  %s", 1 / times, ours * times <= theirs ? "met" : "MISSED"
	print ""
}

function finish() {
	printf "%s", failures > "/dev/stderr"
	exit failures != ""
}
