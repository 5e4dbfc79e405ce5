/* NVIDIA does not document the fat binary's headers. They have not changed since CUDA 4, and the
 * tests read what the installed nvcc writes. */
#include "probes/binary/gpu_code.h"

#include "loader/base/text.h"
#include "probes/base/map.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HEADERS = 1 << 18, MAX_LISTED = 24, ALIGNMENT = 8, KNOWN_VERSION = 1, MAX_SM = 9999 };
enum { KIND_PTX = 1, KIND_MACHINE_CODE = 2, KIND_OLD_MACHINE_CODE = 4, KIND_LINK_TIME_IR = 8 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTANDARD = 0x8000 };
enum { FLAG_ONE_ARCHITECTURE = 0x100000, FLAG_ONE_FAMILY = 0x200000 };

/* An image that holds a function is larger than these. The newer cubin format has more notes. */
enum { EMPTY_PTX = 80, EMPTY_OLDER_CUBIN = 1500, EMPTY_CUBIN = 2600, NEWER_CUBIN_FORMAT = 8 };

static const char damaged[] = "is damaged";
static const char unknown_format[] = "is in a format that cuprobe does not know";
static const char too_many[] = "has more parts than cuprobe reads";

static const uint32_t module_magic = 0xba55ed50;

typedef struct module_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} module_header;

typedef struct image_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size, options;
    uint16_t isa_minor, isa_major;
    uint32_t sm;
    uint32_t name_offset, name_size;
    uint64_t flags;
    uint64_t unused, uncompressed_size;
} image_header;

static bool step_over(cbr_file_range *range, uint64_t header_size, uint64_t size)
{
    if (header_size == 0 || header_size > range->size || size > range->size - header_size)
        return false;
    *range = (cbr_file_range){range->offset + header_size + size, range->size - header_size - size};
    return true;
}

/* nvcc embeds a module even for a file with no kernel, and another as it links. Nothing is ever
 * launched from those, so their architectures do not matter. */
static bool is_empty(const cbr_elf *elf, const image_header *header, uint64_t offset)
{
    if (header->flags & (FLAG_LZ4 | FLAG_ZSTANDARD)) {
        uint64_t limit = header->kind == KIND_PTX                 ? EMPTY_PTX
                         : header->isa_minor < NEWER_CUBIN_FORMAT ? EMPTY_OLDER_CUBIN
                                                                  : EMPTY_CUBIN;
        return header->header_size >= sizeof *header && header->uncompressed_size &&
               header->uncompressed_size < limit;
    }
    char bytes[EMPTY_CUBIN];
    if (header->size > sizeof bytes || header->size < SELFMAG ||
        !cbr_elf_read_at(elf, offset + header->header_size, bytes, header->size))
        return false;
    if (header->kind == KIND_PTX)
        return memmem(bytes, header->size, ".version", strlen(".version")) &&
               !memchr(bytes, '(', header->size);
    return memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           !memmem(bytes, header->size, ".text.", strlen(".text."));
}

static void add_image(cbr_arena *arena, const image_header *header, gpu_module *module)
{
    gpu_image *image = NEW(arena, gpu_image);
    *image = (gpu_image){.ptx = header->kind == KIND_PTX,
                         .scope = header->flags & FLAG_ONE_ARCHITECTURE ? GPU_ONE_ARCHITECTURE
                                  : header->flags & FLAG_ONE_FAMILY     ? GPU_ONE_FAMILY
                                                                        : GPU_PORTABLE,
                         .sm = (int)header->sm};
    if (image->ptx)
        image->cuda = cbr_cuda_of_ptx(header->isa_major, header->isa_minor);
    cbr_list_add(arena, &module->images, image);
}

static gpu_module read_module(const cbr_elf *elf, cbr_file_range rest, size_t *headers)
{
    gpu_module module = {0};
    bool empty = true;
    image_header header;
    while (rest.size >= sizeof header) {
        uint64_t offset = rest.offset;
        if (++*headers >= MAX_HEADERS)
            return (gpu_module){.unread = too_many};
        if (!cbr_elf_read_at(elf, offset, &header, sizeof header) || header.sm > MAX_SM ||
            !step_over(&rest, header.header_size, header.size))
            return (gpu_module){.unread = damaged};
        if (header.kind == KIND_PTX || header.kind == KIND_MACHINE_CODE) {
            empty = empty && is_empty(elf, &header, offset);
            add_image(elf->arena, &header, &module);
        } else if (header.kind != KIND_OLD_MACHINE_CODE && header.kind != KIND_LINK_TIME_IR) {
            module.unread = unknown_format;
        }
    }
    return empty ? (gpu_module){.unread = module.unread} : module;
}

static void add_module(cbr_arena *arena, cbr_list *modules, gpu_module module)
{
    if (!module.images.count && !module.unread)
        return;
    gpu_module *kept = NEW(arena, gpu_module);
    *kept = module;
    cbr_list_add(arena, modules, kept);
}

/* Returns why it stopped before the end, or NULL. */
static const char *read_modules(const cbr_elf *elf, cbr_file_range rest, cbr_list *modules)
{
    module_header header;
    for (size_t headers = 0; rest.size >= sizeof header;) {
        if (++headers >= MAX_HEADERS)
            return too_many;
        if (!cbr_elf_read_at(elf, rest.offset, &header, sizeof header))
            return damaged;
        cbr_file_range images = {rest.offset + header.header_size, header.size};
        if (header.magic == 0 && step_over(&rest, ALIGNMENT, 0))
            continue;
        if (header.magic == module_magic && header.version != KNOWN_VERSION)
            return unknown_format;
        if (header.magic != module_magic || !step_over(&rest, header.header_size, header.size))
            return damaged;
        add_module(elf->arena, modules, read_module(elf, images, &headers));
    }
    return NULL;
}

cbr_list gpu_code_in(const cbr_elf *elf)
{
    cbr_list modules = {0};
    const char *unread = read_modules(elf, cbr_elf_section(elf, ".nv_fatbin"), &modules);
    add_module(elf->arena, &modules, (gpu_module){.unread = unread});
    return modules;
}

const char *gpu_code_unread(const cbr_list *modules)
{
    CBR_FOR_EACH (const gpu_module, module, *modules)
        if (module->unread)
            return module->unread;
    return NULL;
}

int gpu_code_release(const cbr_list *modules)
{
    int newest = 0;
    CBR_FOR_EACH (const gpu_module, module, *modules)
        CBR_FOR_EACH (const gpu_image, image, module->images)
            newest = image->cuda > newest ? image->cuda : newest;
    return newest;
}

/* Machine code runs on the later GPUs of its family, and PTX on all later GPUs. */
static gpu_fit image_fit(const gpu_image *image, int sm, int driver_version)
{
    bool keeps_to_family = !image->ptx || image->scope == GPU_ONE_FAMILY;
    if (image->sm > sm || (image->scope == GPU_ONE_ARCHITECTURE && image->sm != sm) ||
        (keeps_to_family && image->sm / 10 != sm / 10))
        return GPU_NO_CODE;
    if (!image->ptx)
        return GPU_NATIVE;
    return driver_version && image->cuda > driver_version ? GPU_PTX_TOO_NEW : GPU_NEEDS_JIT;
}

static gpu_fit module_fit(const gpu_module *module, int sm, int driver_version)
{
    gpu_fit best = GPU_NO_CODE;
    CBR_FOR_EACH (const gpu_image, image, module->images) {
        gpu_fit fit = image_fit(image, sm, driver_version);
        best = fit > best ? fit : best;
    }
    return best;
}

gpu_fit gpu_code_fit(const cbr_list *modules, int sm, int driver_version)
{
    size_t counts[GPU_NATIVE + 1] = {0};
    CBR_FOR_EACH (const gpu_module, module, *modules)
        counts[module_fit(module, sm, driver_version)]++;
    gpu_fit median = GPU_NATIVE;
    for (size_t as_good = counts[median]; 2 * as_good < modules->count; as_good += counts[median])
        median--;
    return median;
}

static bool predates_machine_code(const cbr_list *modules, int sm)
{
    CBR_FOR_EACH (const gpu_module, module, *modules)
        CBR_FOR_EACH (const gpu_image, image, module->images)
            if (!image->ptx && image->sm <= sm)
                return false;
    return true;
}

gpu_fit gpu_code_best_fit(const cbr_list *modules, int sm, int driver_version)
{
    gpu_fit best = GPU_NO_CODE;
    for (size_t i = 0; i < modules->count && best != GPU_NATIVE; i++) {
        gpu_fit fit = module_fit(modules->items[i], sm, driver_version);
        best = fit > best ? fit : best;
    }
    /* cuSPARSELt starts at sm_80, and yet holds a stray module of PTX for older GPUs. */
    return predates_machine_code(modules, sm) ? gpu_code_fit(modules, sm, driver_version) : best;
}

/* Machine code comes first, and older GPUs before newer. */
static int compare_images(const void *first, const void *second)
{
    const gpu_image *a = *(const gpu_image *const *)first;
    const gpu_image *b = *(const gpu_image *const *)second;
    if (a->ptx != b->ptx)
        return a->ptx - b->ptx;
    if (a->sm != b->sm)
        return a->sm < b->sm ? -1 : 1;
    return a->scope != b->scope ? (int)a->scope - (int)b->scope : a->cuda - b->cuda;
}

static bool is_listed(const cbr_list *images, const gpu_image *image)
{
    CBR_FOR_EACH (const gpu_image, other, *images)
        if (compare_images(&other, &image) == 0)
            return true;
    return false;
}

static const char *image_text(cbr_arena *arena, const gpu_image *image)
{
    const char suffix[] = {(char)image->scope, '\0'};
    return image->ptx ? cbr_format(arena, "PTX for sm_%d%s (CUDA %s)", image->sm, suffix,
                                   cbr_cuda_text(arena, image->cuda))
                      : cbr_format(arena, "sm_%d%s", image->sm, suffix);
}

const char *gpu_image_word(cbr_arena *arena, const gpu_image *image)
{
    const char suffix[] = {(char)image->scope, '\0'};
    return image->ptx ? cbr_format(arena, "compute_%d%s@%s", image->sm, suffix,
                                   cbr_cuda_text(arena, image->cuda))
                      : cbr_format(arena, "sm_%d%s", image->sm, suffix);
}

bool gpu_image_from_word(const char *word, gpu_image *image)
{
    *image = (gpu_image){.ptx = cbr_starts_with(word, "compute_")};
    if (!image->ptx && !cbr_starts_with(word, "sm_"))
        return false;
    cbr_version sm = cbr_version_parse(strchr(word, '_') + 1, &word);
    image->sm = sm.part[0];
    if (*word == GPU_ONE_FAMILY || *word == GPU_ONE_ARCHITECTURE)
        image->scope = (gpu_scope)*word++;
    if (image->ptx && *word == '@')
        image->cuda = cbr_version_to_cuda(cbr_version_parse(word + 1, &word));
    return sm.count == 1 && !*word;
}

const char *gpu_code_text(cbr_arena *arena, const cbr_list *modules)
{
    cbr_list images = {0};
    CBR_FOR_EACH (const gpu_module, module, *modules)
        CBR_FOR_EACH (const gpu_image, image, module->images)
            if (images.count < MAX_LISTED && !is_listed(&images, image))
                cbr_list_add(arena, &images, image);
    if (images.count)
        qsort(images.items, images.count, sizeof *images.items, compare_images);
    cbr_list names = {0};
    CBR_FOR_EACH (const gpu_image, image, images)
        cbr_list_add(arena, &names, image_text(arena, image));
    return cbr_join(arena, &names, ", ");
}
