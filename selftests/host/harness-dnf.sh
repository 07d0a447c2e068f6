# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On a host with dnf, the harness names the missing packages as Fedora and RHEL do.
# kernels: none
# needs: debian-mirror
# packages: rpm
# shellcheck source-path=SCRIPTDIR/../harness
. "$TOP/selftests/harness/common.sh"
. "$HARNESS/need.sh"
. "$HARNESS/rootfs.sh"
. "$HARNESS/lib.sh"

ask() (
	need_from_dnf "$@"
)

# On Debian, rpm keeps its database under $HOME, so this starts with no package installed.
export HOME=$PWD
assert_exits 1 'sudo dnf install gcc ' ask gcc "${CLI_PACKAGES[@]}"
assert_eq "$(sed -n 's/.*dnf install //p' err)" "gcc glibc-devel libbpf-devel capstone-devel libdrm-devel elfutils-devel libedit-devel elfutils-libelf-devel binutils-devel nanopb-devel sqlite-devel libtraceevent-devel yajl-devel libzstd-devel zlib-devel"

cat >provider.spec <<'END'
Name: provider
Version: 1
Release: 1
Summary: provides a name
License: GPL-2.0
BuildArch: noarch
Provides: libbpf-devel
%description
%files
END
rpmbuild --quiet -bb provider.spec
rpm --install --justdb rpmbuild/RPMS/noarch/provider-*.rpm
ask libbpf-dev
assert_exits 1 'dnf install libzstd-devel$' ask libbpf-dev libzstd-dev
