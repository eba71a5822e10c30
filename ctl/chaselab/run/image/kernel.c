// SPDX-License-Identifier: GPL-2.0-or-later
/* Looks for a kernel: in a build tree, installed, or in the cache. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "run/image/board.h"
#include "run/image/bzimage.h"
#include "run/image/kernel.h"
#include "util/error.h"
#include "util/file.h"
#include "util/paths.h"

#define INSTALLED "/lib/modules"
/* In the cache: the release that guests boot if nobody names one. */
#define DEFAULT_NOTE "default-kernel"
#define HZ_OPTION    "\nCONFIG_HZ="

void kernel_free(struct kernel *kernel)
{
	if (!kernel)
		return;
	g_free(kernel->release);
	g_free(kernel->image);
	g_free(kernel->build_dir);
	g_free(kernel->modules_dir);
	g_free(kernel);
}

static char *read_tree_file(const char *tree, const char *name, GError **error)
{
	return file_text(tree, name) ?:
				       lab_null(error,
						"%s is not a built kernel tree: it has no %s",
						tree, name);
}

static bool is_release(const char *text)
{
	return g_regex_match_simple("^[0-9][[:alnum:].+_~-]*$", text,
				    G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Without these the guest could not even say what is wrong. */
static bool check_config(const char *tree, const char *config, GError **error)
{
	static const char *const needed[] = {
		"BLK_DEV_INITRD", "BINFMT_ELF", "DEVTMPFS",
		"SYSFS",	  "SIGNALFD",	"VIRTIO_CONSOLE",
	};
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(needed); i++) {
		g_autofree char *line =
			g_strdup_printf("\nCONFIG_%s=", needed[i]);

		if (!strstr(config, line))
			return lab_fail(
				error,
				"the kernel of %s cannot be a guest: it lacks CONFIG_%s",
				tree, needed[i]);
	}
	return true;
}

/* Fills in all but the image and the modules. */
static struct kernel *describe_tree(const char *tree, GError **error)
{
	g_autoptr(kernel_t) kernel = g_new0(struct kernel, 1);
	g_autofree char *config = read_tree_file(tree, ".config", error);
	g_autofree char *header = NULL;
	g_auto(GStrv) parts = NULL;
	const char *hz;

	if (!config || !check_config(tree, config, error))
		return NULL;
	header = read_tree_file(tree, "include/generated/utsrelease.h", error);
	if (!header)
		return NULL;
	parts = g_strsplit(header, "\"", 3);
	kernel->arch = arch_from_config(config);
	if (g_strv_length(parts) < 3 || !is_release(parts[1]) || !kernel->arch)
		return lab_null(error, "%s is no x86-64 or arm64 kernel tree",
				tree);
	kernel->pci = board_wants_pci(kernel->arch, config);
	hz = strstr(config, HZ_OPTION);
	kernel->hz = hz ? strtoul(hz + strlen(HZ_OPTION), NULL, 10) : 0;
	kernel->release = g_strdup(parts[1]);
	kernel->build_dir = g_canonicalize_filename(tree, NULL);
	return g_steal_pointer(&kernel);
}

bool kernel_note_image(struct kernel *kernel, GError **error)
{
	struct stat info;

	if (stat(kernel->image, &info))
		return lab_fail(error, "cannot read the kernel image %s: %s",
				kernel->image, g_strerror(errno));
	/* Ubuntu installs its images for root alone. */
	if (access(kernel->image, R_OK)) {
		g_set_error(
			error, G_FILE_ERROR, G_FILE_ERROR_ACCES,
			"cannot read the kernel image %s: %s; run 'sudo chmod a+r %s'",
			kernel->image, g_strerror(errno), kernel->image);
		return false;
	}
	if (bzimage_is_cut_short(kernel->image, info.st_size))
		return lab_fail(error, "the kernel image %s is cut short",
				kernel->image);
	kernel->image_bytes = info.st_size;
	kernel->image_time = info.st_mtim;
	return true;
}

static struct kernel *check_image(struct kernel *kernel, GError **error)
{
	if (!kernel_note_image(kernel, error))
		g_clear_pointer(&kernel, kernel_free);
	return kernel;
}

bool kernel_check_unchanged(const struct kernel *kernel, GError **error)
{
	struct stat now;

	if (!stat(kernel->image, &now) && now.st_size == kernel->image_bytes &&
	    now.st_mtim.tv_sec == kernel->image_time.tv_sec &&
	    now.st_mtim.tv_nsec == kernel->image_time.tv_nsec)
		return true;
	return lab_fail(
		error,
		"%s has changed during the run: build the same kernel again before --resume, or start a new directory",
		kernel->image);
}

char *kernel_digest(const struct kernel *kernel, GError **error)
{
	g_autofree char *image = NULL;
	gsize size;

	if (!g_file_get_contents(kernel->image, &image, &size, NULL))
		return lab_null(error, "cannot read the kernel image %s",
				kernel->image);
	return g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)image,
					   size);
}

static struct kernel *from_tree(const char *tree, GError **error)
{
	struct kernel *kernel = describe_tree(tree, error);

	if (!kernel)
		return NULL;
	kernel->image =
		g_build_filename(kernel->build_dir, kernel->arch->image, NULL);
	kernel->modules_dir = g_strdup(kernel->build_dir);
	return check_image(kernel, error);
}

/* Whether the tree of an installed kernel holds a later image. */
static bool is_rebuilt(const struct kernel *kernel)
{
	g_autofree char *path =
		g_build_filename(kernel->build_dir, kernel->arch->image, NULL);
	struct stat built;

	return !stat(path, &built) &&
	       built.st_mtime > kernel->image_time.tv_sec;
}

/* @root is "" for an installed kernel, or where its packages were unpacked. */
static struct kernel *from_root(const char *root, const char *release,
				GError **error)
{
	g_autofree char *modules =
		g_strdup_printf("%s/lib/modules/%s", root, release);
	g_autofree char *tree = NULL;
	struct kernel *kernel;

	if (!paths_has(modules, "modules.order")) {
		g_free(modules);
		modules =
			g_strdup_printf("%s/usr/lib/modules/%s", root, release);
	}
	if (*root)
		tree = g_strdup_printf("%s/usr/src/linux-headers-%s", root,
				       release);
	else
		tree = g_build_filename(modules, "build", NULL);
	if (!*root && !paths_has(tree, ".config"))
		return lab_null(
			error,
			"the installed kernel %s has no headers: install linux-headers-%s, or kernel-devel",
			release, release);
	kernel = describe_tree(tree, error);
	if (!kernel)
		return NULL;
	/* "build" links to the tree that it came from, which may have moved on. */
	if (strcmp(kernel->release, release) != 0) {
		lab_fail(error, "%s now holds %s, and not %s", tree,
			 kernel->release, release);
		kernel_free(kernel);
		return NULL;
	}
	if (paths_has(modules, "vmlinuz"))
		kernel->image = g_build_filename(modules, "vmlinuz", NULL);
	else
		kernel->image =
			g_strdup_printf("%s/boot/vmlinuz-%s", root, release);
	kernel->modules_dir = g_steal_pointer(&modules);
	kernel = check_image(kernel, error);
	if (kernel && is_rebuilt(kernel)) {
		lab_fail(
			error,
			"%s was built again after %s was installed, so its headers may not fit: install it again, or name the tree",
			tree, release);
		g_clear_pointer(&kernel, kernel_free);
	}
	return kernel;
}

int kernel_compare_releases(const char *a, const char *b)
{
	static const char odd[] = "[-+._](debug|dbg|64k|16k|kdump|zfcpdump)\\b";

	return g_regex_match_simple(odd, b, 0, 0) - g_regex_match_simple(odd, a, 0, 0) ?:
		       strverscmp(a, b);
}

static int newest_first(const void *a, const void *b)
{
	return kernel_compare_releases(*(char *const *)b, *(char *const *)a);
}

/* @name is a release, a series, or NULL for any. */
static bool may_be(const char *release, const char *name)
{
	g_autofree char *tree = NULL;
	g_autofree char *config = NULL;
	size_t digits;

	if (!name || !strcmp(release, name))
		return true;
	digits = strcspn(name, "-");
	if (!debian_is_series(name) || strncmp(release, name, digits) != 0 ||
	    g_ascii_isdigit(release[digits]))
		return false;
	tree = g_build_filename(INSTALLED, release, "build", NULL);
	config = file_text(tree, ".config");
	return !name[digits] == !strstr(config ?: "", "\nCONFIG_PREEMPT_RT=y");
}

static bool is_unreadable(const GError *error)
{
	return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_ACCES);
}

/* The newest that will do. *@unfit says why one that nearly would does not. */
static struct kernel *find_installed(const char *name, GError **unfit)
{
	g_auto(GStrv) releases = file_list(INSTALLED);
	struct kernel *kernel = NULL;
	char **release;

	qsort(releases, g_strv_length(releases), sizeof(*releases),
	      newest_first);
	for (release = releases; !kernel && *release; release++) {
		GError *cause = NULL;

		if (may_be(*release, name))
			kernel = from_root("", *release, &cause);
		if (!is_unreadable(*unfit) && is_unreadable(cause))
			g_clear_error(unfit);
		if (cause)
			g_propagate_error(*unfit ? NULL : unfit, cause);
	}
	return kernel;
}

static struct kernel *find_running(void)
{
	struct utsname host;

	return uname(&host) ? NULL : from_root("", host.release, NULL);
}

static struct kernel *from_cache(const char *release, GError **error)
{
	g_autofree char *root = debian_root(release);
	struct kernel *kernel = from_root(root, release, error);

	if (!kernel)
		debian_add_remedy(root, release, error);
	return kernel;
}

static struct kernel *find_release(const char *name, bool fetch, GError **error)
{
	/* A series that has been Debian's stays so. */
	g_autofree char *release =
		name && debian_is_series(name) ? debian_cached(name) : NULL;
	bool native = arch_is_native(arch_chosen());
	struct kernel *kernel = name || !native ? NULL : find_running();
	g_autoptr(GError) unfit = NULL;

	if (!kernel && !release && native)
		kernel = find_installed(name, &unfit);
	if (kernel)
		return kernel;
	if (!release)
		release = fetch ? debian_fetch(name ?: DEBIAN_ANY, error) :
				  debian_cached(name ?: DEBIAN_ANY);
	if (release)
		return from_cache(release, error);
	if (fetch && unfit)
		g_prefix_error(error, "%s; ", unfit->message);
	else if (unfit && (is_unreadable(unfit) || !debian_has_apt()))
		g_propagate_error(error, g_steal_pointer(&unfit));
	return NULL;
}

static struct kernel *find_noted(void)
{
	g_autofree char *path = paths_cache(DEFAULT_NOTE);
	g_autofree char *release = file_text(path, NULL);

	if (!release || !is_release(release) || debian_is_series(release))
		return NULL;
	return find_release(release, false, NULL);
}

/* The first choice is kept, or a reboot into a patch would change the guests too. */
static void keep_default(const char *release)
{
	g_autofree char *path = paths_cache(DEFAULT_NOTE),
			*cache = paths_cache("");
	g_autofree char *kept = file_text(path, NULL);

	if (!g_strcmp0(kept, release))
		return;
	if (kept)
		note("the guests' default kernel is gone or has changed, and is now %s",
		     release);
	if (paths_make_dir(cache, NULL))
		g_file_set_contents(path, release, -1, NULL);
}

/* A nested host asks at each boot, and must not fall back on another in mid-run. */
static struct {
	const struct arch *arch;
	const char *release;
} first_default;

static const char *default_so_far(void)
{
	return first_default.arch == arch_chosen() ? first_default.release :
						     NULL;
}

static struct kernel *find_default(bool fetch, GError **error)
{
	const char *release = default_so_far();
	bool native = arch_is_native(arch_chosen());
	struct kernel *kernel = native && !release ? find_noted() : NULL;

	kernel = kernel ?: find_release(release, fetch, error);
	if (!kernel)
		return NULL;
	if (native && fetch)
		keep_default(kernel->release);
	first_default.arch = arch_chosen();
	first_default.release = g_intern_string(kernel->release);
	return kernel;
}

const char *kernel_default_release(void)
{
	if (!default_so_far())
		kernel_free(find_default(false, NULL));
	return default_so_far();
}

static struct kernel *find(const char *name, bool fetch, GError **error)
{
	if (!name && g_strcmp0(g_getenv("KCHASE_KERNEL"), "") > 0)
		name = g_getenv("KCHASE_KERNEL");
	if (name && (strchr(name, '/') || paths_has(name, ".config")))
		return from_tree(name, error);
	if (name && !is_release(name))
		return lab_null(
			error,
			"the kernel '%s' is neither a build tree nor a release, such as 6.12",
			name);
	return name ? find_release(name, fetch, error) :
		      find_default(fetch, error);
}

struct kernel *kernel_find(const char *name, GError **error)
{
	return find(name, true, error);
}

struct kernel *kernel_find_local(const char *name, GError **error)
{
	return find(name, false, error);
}
