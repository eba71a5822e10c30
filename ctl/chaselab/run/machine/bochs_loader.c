// SPDX-License-Identifier: GPL-2.0-or-later
/* The 64-bit boot protocol of the kernel's Documentation/arch/x86/boot.rst. */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "run/image/bzimage.h"
#include "run/machine/bochs.h"
#include "util/error.h"
#include "util/file.h"

/* Below the kernel, a page each. */
enum {
	BOOT_PARAMS_ADDRESS = BOCHS_RAM_ADDRESS,
	COMMAND_LINE_ADDRESS = BOCHS_RAM_ADDRESS + 0x1000,
	PML4_ADDRESS = BOCHS_RAM_ADDRESS + 0x2000,
	PDPT_ADDRESS = BOCHS_RAM_ADDRESS + 0x3000,
	FREE_ADDRESS = BOCHS_RAM_ADDRESS + 0x4000,
};

#define ALIGNMENT  (2ULL << 20)
#define ACPI_BYTES 0x10000
#define ROM_BYTES  512
#define PAGE_TABLE 0x03 /* present and writable */
#define PAGE_HUGE  0x83

/* Offsets in struct boot_params. */
enum {
	E820_ENTRIES = 0x1e8,
	TYPE_OF_LOADER = 0x210,
	RAMDISK_IMAGE = 0x218,
	RAMDISK_SIZE = 0x21c,
	CMD_LINE_PTR = 0x228,
	E820_TABLE = 0x2d0,
};

struct e820_entry {
	u64 address;
	u64 size;
	u32 type; /* 1: RAM; 2: reserved; 3: ACPI's tables */
} __attribute__((packed));

/* The BIOS calls it in real mode, once it has made the ACPI tables. */
static const char rom_code[] =
	"\x55\xaa\x01" /* an option ROM of one sector */
	"\xfa" /* cli */
	"\xe4\x92\x0c\x02\xe6\x92" /* turn A20 on */
	"\x2e\x66\x0f\x01\x16\x47\x00" /* lgdtl %cs:gdtr */
	"\x66\xb8\x20\x00\x00\x00\x0f\x22\xe0" /* %cr4 = PAE */
	"\x66\xb8\x00\x20\xf0\x00\x0f\x22\xd8" /* %cr3 = PML4_ADDRESS */
	"\x66\xb9\x80\x00\x00\xc0\x0f\x32\x80\xcc\x01\x0f\x30" /* EFER |= LME */
	"\x66\xbe\x00\x00\xf0\x00" /* %esi = BOOT_PARAMS_ADDRESS */
	"\x66\xb8\x11\x00\x00\x80\x0f\x22\xc0" /* %cr0 = PG | ET | PE */
	"\x66\xea\x00\x00\x00\x00\x10\x00" /* ljmpl $0x10, $entry */
	"\x17\x00\x3d\x00\x0d\x00" /* gdtr: entries 0 and 1 are never read */
	"\xff\xff\x00\x00\x00\x9b\xaf\x00"; /* 0x10: 64-bit code */

/* Of that jump's target. */
#define ROM_ENTRY_OFFSET 0x41

static void set_field(guint8 *params, size_t offset, u32 value)
{
	memcpy(params + offset, &value, sizeof(value));
}

static void set_memory_map(guint8 *params, u64 memory_bytes)
{
	const u64 top = memory_bytes - ACPI_BYTES;
	const struct e820_entry map[] = {
		{ 0, 0x9f000, 1 },	 { 0x9f000, 0x1000, 2 },
		{ 0xe8000, 0x18000, 2 }, { 0x100000, top - 0x100000, 1 },
		{ top, ACPI_BYTES, 3 },
	};

	params[E820_ENTRIES] = ARRAY_SIZE(map);
	memcpy(params + E820_TABLE, map, sizeof(map));
}

static bool put(int fd, u64 address, const void *data, size_t size)
{
	return lseek(fd, (off_t)(address - BOCHS_RAM_ADDRESS), SEEK_SET) >= 0 &&
	       file_write(fd, data, size);
}

static bool write_rom(int fd, u32 entry)
{
	guint8 rom[ROM_BYTES] = {};
	size_t i;

	memcpy(rom, rom_code, sizeof(rom_code));
	set_field(rom, ROM_ENTRY_OFFSET, entry);
	/* Its bytes must add up to 0. */
	for (i = 0; i < sizeof(rom_code); i++)
		rom[ROM_BYTES - 1] -= rom[i];
	return file_write(fd, (const char *)rom, sizeof(rom));
}

/* Returns the address of its end, or 0. */
static u64 put_kernel(int fd, const GByteArray *elf)
{
	const Elf64_Ehdr *header = (const void *)elf->data;
	u64 end = 0, i;

	errno = ENOEXEC;
	for (i = 0; i < header->e_phnum; i++) {
		u64 at = header->e_phoff + i * sizeof(Elf64_Phdr);
		Elf64_Phdr part;

		if (at > elf->len - sizeof(part))
			return 0;
		memcpy(&part, elf->data + at, sizeof(part));
		if (part.p_type != PT_LOAD)
			continue;
		if (part.p_paddr < FREE_ADDRESS || part.p_offset > elf->len ||
		    part.p_filesz > elf->len - part.p_offset ||
		    !put(fd, part.p_paddr, elf->data + part.p_offset,
			 part.p_filesz))
			return 0;
		end = MAX(end, part.p_paddr + part.p_memsz);
	}
	return end;
}

bool bochs_load(const struct machine_config *config, const char *command_line,
		int ram_fd, int rom_fd, GError **error)
{
	const u64 pml4[] = { PDPT_ADDRESS | PAGE_TABLE };
	const u64 pdpt[] = { PAGE_HUGE, 1 << 30 | PAGE_HUGE };
	guint8 params[BOOT_PARAMS_BYTES] = {};
	g_autoptr(GByteArray) elf =
		bzimage_unpack(config->kernel->image, params, error);
	g_autoptr(GMappedFile) files =
		elf ? g_mapped_file_new_from_fd(initramfs_fd(config->image),
						FALSE, error) :
		      NULL;
	u64 end, files_address;

	if (!files)
		return false;
	end = put_kernel(ram_fd, elf);
	files_address = (end + ALIGNMENT) & ~(ALIGNMENT - 1);
	params[TYPE_OF_LOADER] = 0xff;
	set_field(params, RAMDISK_IMAGE, files_address);
	set_field(params, RAMDISK_SIZE, g_mapped_file_get_length(files));
	set_field(params, CMD_LINE_PTR, COMMAND_LINE_ADDRESS);
	set_memory_map(params, config->memory_bytes >> 20 << 20);
	if (end && put(ram_fd, BOOT_PARAMS_ADDRESS, params, sizeof(params)) &&
	    put(ram_fd, COMMAND_LINE_ADDRESS, command_line,
		strlen(command_line) + 1) &&
	    put(ram_fd, PML4_ADDRESS, pml4, sizeof(pml4)) &&
	    put(ram_fd, PDPT_ADDRESS, pdpt, sizeof(pdpt)) &&
	    put(ram_fd, files_address, g_mapped_file_get_contents(files),
		g_mapped_file_get_length(files)) &&
	    write_rom(rom_fd, ((const Elf64_Ehdr *)elf->data)->e_entry))
		return true;
	return lab_fail(error, "cannot load %s into Bochs: %s",
			config->kernel->image, g_strerror(errno));
}
