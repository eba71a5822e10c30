// SPDX-License-Identifier: GPL-2.0-or-later
/* A module needs the tools that its kernel was built with, as .config tells. */
#include <string.h>

#include "image/kernel.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static bool has_tool(const char *name, const char *suffix)
{
	g_autofree char *whole = g_strconcat(name, suffix, NULL);
	g_autofree char *path = g_find_program_in_path(whole);

	return path;
}

static bool has_llvm(const char *suffix)
{
	return has_tool("clang", suffix) && has_tool("ld.lld", suffix) &&
	       has_tool("llvm-ar", suffix);
}

/* "-18" for CONFIG_CLANG_VERSION=180103, and "" where there is none. */
static char *suffix_of(const char *config, const char *option)
{
	g_autofree char *pattern =
		g_strdup_printf("^CONFIG_%s=(\\d+)\\d{4}$", option);
	g_autofree char *major = text_first_match(config, pattern);

	return g_strconcat(major ? "-" : "", major, NULL);
}

/* That version if it goes by its number here, or else the usual one. */
static bool add_tool(GPtrArray *argv, const char *variable, const char *name,
		     const char *suffix, GError **error)
{
	if (has_tool(name, suffix))
		argv_add(argv, "%s=%s%s", variable, name, suffix);
	else if (has_tool(name, ""))
		argv_add(argv, "%s=%s", variable, name);
	else
		return lab_fail(
			error,
			"that kernel was built with %s%s: install it, or add its directory to PATH",
			name, suffix);
	return true;
}

static bool add_llvm(GPtrArray *argv, const char *config, GError **error)
{
	g_autofree char *clang = suffix_of(config, "CLANG_VERSION");
	g_autofree char *lld = suffix_of(config, "LLD_VERSION");

	if (!strstr(config, "\nCONFIG_CC_IS_CLANG=y"))
		return !*lld || add_tool(argv, "LD", "ld.lld", lld, error);
	if (strstr(config, "\nCONFIG_AS_IS_GNU=y"))
		argv_add(argv, "LLVM_IAS=0");
	if (!add_tool(argv, "CC", "clang", clang, error))
		return false;
	if (strstr(config, "\nCONFIG_LD_IS_BFD=y"))
		return true;
	if (*clang && has_llvm(clang))
		argv_add(argv, "LLVM=%s", clang);
	else if (has_llvm(""))
		argv_add(argv, "LLVM=1");
	return add_tool(argv, "LD", "ld.lld", lld, error);
}

bool kbuild_add_toolchain(GPtrArray *argv, const struct kernel *kernel,
			  GError **error)
{
	g_autofree char *config = file_text(kernel->build_dir, ".config");

	if (!arch_is_native(kernel->arch)) {
		argv_add(argv, "ARCH=%s", kernel->arch->kbuild);
		if (!g_getenv("CROSS_COMPILE"))
			argv_add(argv, "CROSS_COMPILE=%s",
				 kernel->arch->cross_compile);
	}
	return !config || g_getenv("LLVM") || add_llvm(argv, config, error);
}
