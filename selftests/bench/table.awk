# SPDX-License-Identifier: GPL-2.0
# Prints each row that run.sh has measured as soon as it arrives, and judges it against its target.

function limit(text,	part) {
	return split(text, part, "/") == 2 ? part[1] / part[2] : text + 0
}

BEGIN {
	FS = "|"
	format = "%-36s %8s %6s %6s %-6s %4s %-3s  %s"
	printf "\n" format "\n", "", "added", "ratio", "target", "", "goal", "", "ratio to"
}

{
	name = $1; reference = $2; lacks = $4; note = $5
	split($3, limits, " ")
	target = limits[1]; goal = limits[2]
	figure = ratio = verdict = reached = ""
	if (lacks) {
		figure = "-"
		note = "not run: " lacks
	} else {
		added[name] = ($6 - $7) / calls
		figure = sprintf("%.1f", added[name])
		if (!reference)
			judged = figure + 0
		else if (reference in added && added[reference] > 0)
			ratio = sprintf("%.3f", judged = added[name] / added[reference])
		else
			note = "no figure to compare with"
		if (target != "" && (!reference || ratio != ""))
			verdict = judged <= limit(target) ? "met" : "MISSED"
		if (goal != "" && verdict == "met" && judged <= limit(goal))
			reached = "met"
	}
	verdicts[verdict]++
	targets += target != ""
	line = sprintf(format, name, figure, ratio, target, verdict, goal, reached,
		       reference && note ? reference " (" note ")" : reference note)
	sub(/ +$/, "", line)
	print line
	fflush()
}

END {
	printf "\nTargets: %d met, %d missed, %d not judged.\n", verdicts["met"], verdicts["MISSED"],
	       targets - verdicts["met"] - verdicts["MISSED"]
}
