# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace profile" rejects wrong usage, and each of its modes warns of a truncated recording.
# kftrace_marker.h compiles as strict C99 and as C++11, and writes the right markers.
# kernels: none
# packages: g++
. "$(dirname "$0")/../harness/lib.sh"

# says STATUS REGEX ARGUMENT...: profile exits with that status, and with a message that matches
# REGEX.
says() {
	local status=0

	kftrace profile "${@:3}" >out 2>err || status=$?
	assert_eq "$status" "$1" "${*:3}"
	assert_match "$(<err)" "$2"
}

cp "$TOP/selftests/recordings/format-1.kft" trace.kft
says 2 'expected calls, total' --sort speed
says 2 'only one of' --hist a --diff b
says 2 'from 1 to 1000 and a function' --slowest 0 fx_a
says 2 'from 1 to 1000 and a function' --slowest 3
says 2 'orders only' --hist fx_a --sort self
says 2 'does not go with' --iterations step --slower-than 1us
says 1 'cannot open absent.kft' --diff absent.kft
says 1 "no call of 'absent'" --hist absent
says 1 "no call of 'absent'" --slowest 1 absent
says 1 'record with --sched' --sort running
says 2 'only with --slowest' --calls
says 1 "range 'absent'" --iterations absent
assert_eq "$(<out)" ''

head -c -8 trace.kft >cut.kft
for mode in --json '--hist fx_a' '--slowest 1 fx_a' '--diff trace.kft'; do
	# shellcheck disable=SC2086 # a mode is several words
	says 0 'the recording lost' -i cut.kft $mode
done
says 0 'cut.kft: the recording lost' --diff cut.kft
says 1 'the recording lost' -i cut.kft --iterations step

for compiler in 'gcc -xc -std=c99' 'g++ -xc++ -std=c++11'; do
	$compiler -O2 -Wall -Wextra -Wconversion -pedantic -Werror -I"$TOP/uapi" \
		-DKFTRACE_MARKER_PATH='"markers"' -o program - <<-'END'
		#include "kftrace_marker.h"
		int main(void)
		{
			int fd = kftrace_marker_open();

			return -(kftrace_begin(fd, "a") | kftrace_span(fd, "b", ~0ULL) | kftrace_end(fd, "a"));
		}
	END
	rm -f markers
	assert_fails ./program
	touch markers
	./program
	assert_eq "$(<markers)" 'B|aS|b|18446744073709551615E|a'
done
