/* NVIDIA does not document the fat binary's headers. They have not changed since CUDA 4, and the
 * tests read what the installed nvcc writes. */
#include "probes/binary/gpu_code.h"

#include "loader/base/text.h"
#include "probes/base/map.h"
#include "probes/binary/sections.h"

enum { MAX_HEADERS = 1 << 18, MAX_LISTED = 24, ALIGNMENT = 8 };
enum { KIND_PTX = 1, KIND_MACHINE_CODE = 2, FLAG_EXACT_ARCHITECTURE = 0x100000 };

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
} image_header;

/* PTX 7.x came with CUDA 11.x, 8.x with 12.x and 9.x with 13.x. CUDA 12.6 brought no new one. */
static int cuda_of_ptx(int major, int minor)
{
    return 1000 * (major + 4) + 10 * (minor + (major == 8 && minor >= 6));
}

static bool step_over(file_range *range, uint64_t header_size, uint64_t size)
{
    if (header_size == 0 || header_size > range->size || size > range->size - header_size)
        return false;
    *range = (file_range){range->offset + header_size + size, range->size - header_size - size};
    return true;
}

static void read_images(const cbr_elf *elf, file_range rest, gpu_module *module, size_t *headers)
{
    image_header header;
    while (rest.size >= sizeof header && ++*headers < MAX_HEADERS &&
           cbr_elf_read_at(elf, rest.offset, &header, sizeof header) &&
           step_over(&rest, header.header_size, header.size)) {
        if ((header.kind != KIND_PTX && header.kind != KIND_MACHINE_CODE) || header.sm > 9999)
            continue;
        gpu_image *image = NEW(elf->arena, gpu_image);
        *image = (gpu_image){.ptx = header.kind == KIND_PTX,
                             .exact = header.flags & FLAG_EXACT_ARCHITECTURE,
                             .sm = (int)header.sm,
                             .cuda = cuda_of_ptx(header.isa_major, header.isa_minor)};
        cbr_list_add(elf->arena, &module->images, image);
    }
}

cbr_list gpu_code_in(const cbr_elf *elf)
{
    cbr_list modules = {0};
    file_range rest = find_section(elf, ".nv_fatbin");
    module_header header;
    for (size_t headers = 0; rest.size >= sizeof header && ++headers < MAX_HEADERS &&
                             cbr_elf_read_at(elf, rest.offset, &header, sizeof header);) {
        file_range images = {rest.offset + header.header_size, header.size};
        if (header.magic == 0 && step_over(&rest, ALIGNMENT, 0))
            continue;
        if (header.magic != module_magic || !step_over(&rest, header.header_size, header.size))
            break;
        gpu_module *module = NEW(elf->arena, gpu_module);
        read_images(elf, images, module, &headers);
        if (module->images.count)
            cbr_list_add(elf->arena, &modules, module);
    }
    return modules;
}

static gpu_fit image_fit(const gpu_image *image, int sm, int driver_version)
{
    if (image->sm > sm || (image->exact && image->sm != sm))
        return GPU_NO_CODE;
    if (!image->ptx)
        return image->sm / 10 == sm / 10 ? GPU_NATIVE : GPU_NO_CODE;
    return driver_version && image->cuda > driver_version ? GPU_PTX_TOO_NEW : GPU_NEEDS_JIT;
}

gpu_fit gpu_code_fit(const cbr_list *modules, int sm, int driver_version)
{
    size_t counts[GPU_NATIVE + 1] = {0};
    CBR_FOR_EACH (const gpu_module, module, *modules) {
        gpu_fit best = GPU_NO_CODE;
        CBR_FOR_EACH (const gpu_image, image, module->images) {
            gpu_fit fit = image_fit(image, sm, driver_version);
            best = fit > best ? fit : best;
        }
        counts[best]++;
    }
    gpu_fit median = GPU_NATIVE;
    for (size_t as_good = counts[median]; 2 * as_good < modules->count; as_good += counts[median])
        median--;
    return median;
}

const char *gpu_code_text(cbr_arena *arena, const cbr_list *modules)
{
    cbr_list names = {0};
    for (int ptx = 0; ptx <= 1; ptx++) {
        CBR_FOR_EACH (const gpu_module, module, *modules) {
            CBR_FOR_EACH (const gpu_image, image, module->images) {
                if (image->ptx != ptx || names.count == MAX_LISTED)
                    continue;
                const char *name = cbr_format(arena, "sm_%d%s", image->sm, image->exact ? "a" : "");
                if (ptx)
                    name = cbr_format(arena, "PTX for %s (CUDA %d.%d)", name, image->cuda / 1000,
                                      image->cuda % 1000 / 10);
                if (!cbr_list_has(&names, name))
                    cbr_list_add(arena, &names, name);
            }
        }
    }
    return cbr_join(arena, &names, ", ");
}
