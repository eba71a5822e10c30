# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Its arguments: the guest's number, and each group's name, first number and size.
set -e
at() { echo "10.0.$(($1 / 256)).$(($1 % 256))"; }

ip link set lo up
ip address add "$(at "$1")/16" dev eth0
ip link set eth0 up
shift
mkdir -p /etc
echo 'hosts: files' >>/etc/nsswitch.conf
exec >>/etc/hosts
echo 127.0.0.1 localhost
while [ $# -gt 0 ]; do
	echo "$(at "$2") $1"
	for n in $(seq 0 $(($3 - 1))); do echo "$(at $(($2 + n))) $1-$n"; done
	shift 3
done
