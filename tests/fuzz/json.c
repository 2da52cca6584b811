#include "tests/fuzz/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const trial trials[] = {
        {"json", every_column},
        {"json", every_column, .options = "json.ignore-parse-errors=true"},
        {"json", "i:int! m:pairs r:pair", "i:int! m:pairs r:half",
         "json.ignore-parse-errors=true weir.nesting.max-depth=4"},
        {"json", every_column, "i:int", "weir.nesting.max-depth=4"},
        {"json", "s:text r:pair", .options = "json.fail-on-missing-field=true"},
    };

    return fuzz_format(trials, COUNT_OF(trials), data, size);
}
