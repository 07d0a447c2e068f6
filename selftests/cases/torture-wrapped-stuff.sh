# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel survives a torture and a suspend with all its functions wrapped, while it tracks the
# depth of calls against Retbleed. That changes every call and return, the stub's too.
# needs: call-depth-tracking suspend
# kernels: 6.12
# append: spectre_v2=retpoline,generic retbleed=stuff,force
# expect: Setting up call depth tracking
# boot: sleeps
# timeout: 900
# extended: yes
. "$(dirname "$0")/../fixtures/whole_kernel.sh"

assert_eq "$(</sys/devices/system/cpu/vulnerabilities/retbleed)" 'Mitigation: Stuffing'
# With this mitigation the guest resets as it wakes from a real sleep, even without kftrace. So the
# kernel goes through every step of a suspend but the firmware's.
echo core >/sys/power/pm_test
echo 1 >/sys/module/suspend/parameters/pm_test_delay
torture_whole_kernel
