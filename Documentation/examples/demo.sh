#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What "make demo" shows. Everything runs in throw-away guests.
set -euo pipefail

examples=$(dirname "$0")
chaselab=${CHASELAB:-build/chaselab}
out=${DEMO_DIR:-build/demo}

# show TITLE ARGUMENT...: runs chaselab, after a line that can be pasted.
show() {
	local word
	printf '\n# %s\n$' "$1"
	for word in "$chaselab" "${@:2}"; do
		[[ $word =~ ^[[:alnum:]_./+=-]+$ ]] || word=${word@Q}
		printf ' %s' "$word"
	done
	printf '\n\n'
	"$chaselab" "${@:2}" </dev/null
}

show "What the hypervisor costs a guest" exec --timeout 5m -- chasectl survey

if (($(nproc) < 2)); then
	echo "The experiment needs two CPUs, so the demo ends here." >&2
	exit 0
fi

rm -rf "$out/overcommit"
mkdir -p "$out"
show "The same guest with a host CPU for each vCPU, and with one for both" \
	run "$examples/overcommit.ini" --no-cgroups --resume -o "$out/overcommit"
show "The same results as a page" \
	report "$out/overcommit" -o "$out/report.html"
echo "Open $out/report.html in a browser."
