#include "tools/cumd/common/options.h"

#include "loader/base/text.h"

cubridge_precision options_precision(const cli_call *call)
{
    const char *name = cli_value(call, "precision");
    if (!name)
        return 0;
    return cbr_equal(name, "f32") ? CUBRIDGE_F32 : CUBRIDGE_F64;
}

const char *options_tiles(cli_call *call, cbr_list *sizes)
{
    cbr_list items = cbr_split(&call->arena, cli_value(call, "tiles"), ",");
    CBR_FOR_EACH (const char, item, items) {
        int *tiles = cbr_list_new(&call->arena, sizes, sizeof *tiles);
        if (!tiles || !cbr_parse_count(item, MAX_TILES, tiles) || *tiles == 0)
            return item;
    }
    return NULL;
}
