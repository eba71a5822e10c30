// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/image/bundle.h"
#include "run/site/kexec.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"

#define STAGE_S 1800
#define LOAD_S	300
#define POLL_US (2UL * G_USEC_PER_SEC)

/* It is one line, for ssh_command(). A kernel may put words before the mark. */
#define PRELUDE                                                              \
	"PATH=$PATH:/usr/sbin:/sbin; cd /lib/modules || exit; "              \
	"home=$(sed -n 's/.*" REMOTE_MARK                                    \
	"\\([^ ]*\\) .*/\\1/p' /proc/cmdline); "                             \
	"line=$(sed 's/.*" REMOTE_MARK "[^ ]* panic=10 //' /proc/cmdline); " \
	"first() { for f; do [ -e $f ] && echo $f && break; done; true; }; " \
	"load() { initrd=$(first $1/chaselab.initrd /boot/initrd.img-$1 "    \
	"/boot/initramfs-$1.img /boot/initrd-$1); "                          \
	"kexec -a -l $(first /boot/vmlinuz-$1 $1/vmlinuz) "                  \
	"${initrd:+--initrd=$initrd} --command-line=\"$2\"; }; "

/* Loads the first kernel, and removes ours. It ends here if no boot is due. */
#define TIDY_UP                                                                  \
	"[ -n \"$home\" ] && load $home \"$line\" || kexec -u; "                 \
	"for link in *; do [ -e \"$link/chaselab.id\" ] && rm \"$link\"; done; " \
	"rm -rf .chaselab; [ -n \"$home\" ] || exit 0; "

/* Without systemd, SysRq's "u" makes the file systems read-only. */
#define BOOT                                                              \
	"sync; if [ $(cat /sys/kernel/kexec_loaded) = 0 ]; then reboot; " \
	"elif [ -d /run/systemd/system ]; then systemctl kexec; "         \
	"else (sleep 2; echo u >/proc/sysrq-trigger; sleep 3; kexec -e) " \
	">/dev/null 2>&1 & fi"

/* Services that are still starting would disturb a repeat, and may set knobs. */
static const char settle_script[] = "timeout " G_STRINGIFY(
	LOAD_S) " systemctl is-system-running --wait; true";

/*
 * Its arguments are a release and an id. Builds often share a release, so each
 * has a directory of its own, and the release is a link to one. mkinitramfs looks for
 * the configuration in /boot, and gets a private one. Files that were moved
 * would keep the SELinux label of /tmp.
 */
static const char stage_script[] =
	"set -e\n" PRELUDE "if [ -e $0 ] && [ ! -e $0/chaselab.id ]; then\n"
	"	echo \"/lib/modules/$0 is taken there: give the build its own LOCALVERSION\" >&2\n"
	"	exit 1\n"
	"fi\n"
	"own=.chaselab/$1\n"
	"rm -rf $own\n"
	"mkdir -p .chaselab\n"
	"cp -R \"$" AGENT_HOME "/kernel\" $own\n"
	"! command -v restorecon || restorecon -R $own\n"
	"echo $1 >$own/chaselab.id\n"
	"ln -sfn $own $0\n"
	"depmod $0\n"
	"initrd=$PWD/$own/chaselab.initrd\n"
	"if command -v mkinitramfs; then\n"
	"	mv $own/boot/config $own/boot/config-$0\n"
	"	unshare -m sh -c \"mount --bind $own/boot /boot && mkinitramfs -o $initrd $0\"\n"
	"elif command -v dracut; then dracut -q $initrd $0\n"
	"elif command -v mkinitcpio; then mkinitcpio -k $0 -g $initrd\n"
	"fi\n"
	": >\"$" AGENT_HOME "/staged\"\n";

/* With panic=, a kernel that crashes leaves the host to its boot loader. */
static const char load_script[] =
	"set -e\n" PRELUDE "[ -z \"$1\" ] || ln -sfn .chaselab/$1 $0\n"
	"load $0 \"" REMOTE_MARK "${home:-$(uname -r)} panic=10 $line\"\n"
	": >\"$" AGENT_HOME "/loaded\"\n";

static const char leave_script[] =
	"[ ! -e \"$" AGENT_HOME "/staged\" ] || exit; " PRELUDE
	"if [ ! -e \"$" AGENT_HOME "/loaded\" ]; then " TIDY_UP "fi; "
	"rm -rf \"$" AGENT_HOME "\"; " BOOT;

const char *kexec_home(const struct remote *remote)
{
	return remote->facts.home ?: remote->facts.release;
}

bool kexec_check(const struct remote *remote, GError **error)
{
	if (!g_strv_contains((const char **)remote->facts.programs, "kexec"))
		return lab_fail(
			error,
			"host_kernel needs kexec there: install kexec-tools");
	if (remote->facts.busy)
		return lab_fail(error,
				"it runs a VM, which a reboot would end");
	return g_strv_contains((const char **)remote->facts.kernels,
			       kexec_home(remote)) ||
	       lab_fail(error,
			"it has no /boot/vmlinuz-%s, to go back to at the end",
			kexec_home(remote));
}

/* Whether @release is of a series such as 6.1, or 6.1-rt. */
static bool is_of_series(const char *release, const char *series)
{
	size_t digits = strcspn(series, "-");

	return debian_is_series(series) && !strncmp(release, series, digits) &&
	       !g_ascii_isdigit(release[digits]) &&
	       !series[digits] == !strstr(release, "-rt");
}

static const char *find_installed(const struct remote *remote, const char *name)
{
	const char *newest = NULL;
	char **each;

	for (each = remote->facts.kernels; *each; each++) {
		if (!strcmp(*each, name))
			return *each;
		if (is_of_series(*each, name) &&
		    (!newest || kernel_compare_releases(*each, newest) > 0))
			newest = *each;
	}
	return newest;
}

static bool check_config(const struct kernel *kernel, GError **error)
{
	g_autofree char *config = file_text(kernel->build_dir, ".config");

	return strstr(config ?: "", "\nCONFIG_KEXEC_CORE=y") ||
	       lab_fail(
		       error,
		       "the kernel %s could not boot the next: it lacks CONFIG_KEXEC",
		       kernel->release);
}

static bool send(const struct remote *remote, const struct kernel *kernel,
		 const char *id, GError **error)
{
	g_autoptr(initramfs_t) bundle = bundle_new(error);
	g_autoptr(machine_t) visit = NULL;

	note("sending the kernel %s, and making its initramfs there",
	     kernel->release);
	if (bundle && bundle_add_kernel(bundle, kernel, error) &&
	    initramfs_finish(bundle, error))
		visit = remote_visit(remote, bundle, error);
	if (visit)
		kexec_enter(visit);
	return visit &&
	       machine_run(visit,
			   ARGV("sh", "-c", stage_script, kernel->release, id),
			   -1, loop_after(SECONDS(STAGE_S)), error);
}

static struct kexec_kernel *kernel_new(const char *release, const char *id)
{
	struct kexec_kernel *kernel = g_new(struct kexec_kernel, 1);

	*kernel = (struct kexec_kernel){ g_strdup(release), g_strdup(id) };
	return kernel;
}

struct kexec_kernel *kexec_prepare(const struct remote *remote,
				   const char *name, GError **error)
{
	const char *release =
		find_installed(remote, name ?: kexec_home(remote));
	g_autoptr(kernel_t) kernel = NULL;
	g_autofree char *id = NULL;

	if (release)
		return kernel_new(release, NULL);
	kernel = kernel_find(name, error);
	if (!kernel || !check_config(kernel, error))
		return NULL;
	/* Two builds may differ in their modules alone. */
	id = g_compute_checksum_for_string(G_CHECKSUM_MD5, kernel->image, -1);
	if (send(remote, kernel, id, error))
		return kernel_new(kernel->release, id);
	g_prefix_error(error,
		       "cannot set up the kernel %s on %s: ", kernel->release,
		       remote->login.destination);
	return NULL;
}

void kexec_kernel_free(void *data)
{
	struct kexec_kernel *kernel = data;

	g_free(kernel->release);
	g_free(kernel->id);
	g_free(kernel);
}

void kexec_enter(struct machine *visit)
{
	machine_at_exit(visit, leave_script);
}

bool kexec_load(struct machine *visit, const struct kexec_kernel *kernel,
		GError **error)
{
	return machine_run(visit,
			   ARGV("sh", "-c", load_script, kernel->release,
				kernel->id ?: ""),
			   -1, loop_after(SECONDS(LOAD_S)), error);
}

bool kexec_settle(struct machine *visit, GError **error)
{
	return machine_run(visit, ARGV("sh", "-c", settle_script), -1,
			   loop_after(SECONDS(2 * LOAD_S)), error);
}

/* It needs no agent, and so no wait that a signal would end. */
bool kexec_go_home(const struct remote *remote, const char *home,
		   GError **error)
{
	g_autofree char *script =
		g_strdup_printf("%s[ $(uname -r) = %s ] || home=%s; %s",
				PRELUDE, home, home, TIDY_UP BOOT);
	const struct process_options options = { .dir = remote->dir,
						 .despite_signals = true };
	g_autoptr(GPtrArray) argv = ssh_command(&remote->login, script);
	g_autofree char *output =
		process_run(STRV(argv), &options, LOAD_S, error);

	return output;
}

bool kexec_await(struct remote *remote, bool despite_signals, GError **error)
{
	g_autofree char *before = g_strdup(remote->facts.boot_id);
	u64 deadline_ns = loop_after(remote->login.patience_ns);

	do {
		if (!despite_signals && loop_interrupted(error))
			return false;
		g_usleep(POLL_US);
		if (remote_probe(remote, NULL) &&
		    strcmp(before, remote->facts.boot_id) != 0)
			return true;
	} while (loop_now_ns() < deadline_ns);
	return lab_fail(error, "it has not come back within --grace");
}
