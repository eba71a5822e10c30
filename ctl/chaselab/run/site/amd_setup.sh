# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# The AMD host's root. The arguments are pairs of a share's tag and its directory.
set -e
hostname nested
mkdir -p /nested/outside /nested/changes /nested/root
mount -t virtiofs -o ro root /nested/outside
mount -t tmpfs changes /nested/changes
cd /nested/changes
mkdir upper work
# With CAP_FOWNER, overlayfs would open files with O_NOATIME, which a virtiofsd
# without root may do only to its own.
/usr/local/bin/setpriv --bounding-set -fowner mount -t overlay \
	-o lowerdir=/nested/outside,upperdir=upper,workdir=work root /nested/root
cd /nested/root
for dir in proc sys dev; do mount -o rbind /$dir $dir; done
mkdir -p run/chaselab
mount -t tmpfs journal run/chaselab
cp /run/chaselab/host.json run/chaselab
while [ $# -gt 0 ]; do
	mkdir -p ".$2"
	mount -t virtiofs "$1" ".$2"
	shift 2
done

# modprobe gets a tree of its own, of the modules that the agent has loaded.
modules=run/chaselab-modules/lib/modules/$(uname -r)
mkdir -p "$modules"
touch "$modules/modules.order" "$modules/modules.builtin"
cp -r /lib/drivers "$modules/kernel" || true
PATH=/usr/sbin:/usr/bin:/sbin:/bin /bin/chroot . /usr/bin/env depmod -b /run/chaselab-modules

# perf visits other processes' mount namespaces, and coming back undoes a chroot.
# This makes what it comes back to the same tree.
mount -o rbind . /
