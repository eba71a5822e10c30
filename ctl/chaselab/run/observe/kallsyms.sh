# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A login that may not know the addresses is shown zeroes.
sudo=
if ! grep -q '^0*[1-9a-f][0-9a-f]* ' /proc/kallsyms && sudo -n true 2>/dev/null; then
	sudo='sudo -n'
fi
# The kernel gives a page at a time. Where vCPUs share a CPU with no PLE, each
# write to the agent can cost a time slice, so make few.
$sudo dd if=/proc/kallsyms ibs=4k obs=1M 2>/dev/null || exit
# An arm64 module calls the kernel through stubs that have no symbols. Their
# samples would go to the function before them, which is the module's exit.
for plt in /sys/module/*/sections/.plt; do
	# It refuses the shell's read, which takes a byte at a time.
	if [ -e "$plt" ] && address=$({ cat "$plt" || sudo -n cat "$plt"; } 2>/dev/null); then
		module=${plt#/sys/module/}
		printf '%s t .plt\t[%s]\n' "${address#0x}" "${module%%/*}"
	fi
done
