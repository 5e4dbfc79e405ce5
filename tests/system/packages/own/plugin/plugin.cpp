/* Uses its own provider while one of cubridge's is open, and says what happened. */
#include "describe.hpp"

#include <cubridge/cubridge.h>

extern "C" const char *run(int fault);

const char *run(int fault)
{
    static std::string text;
    cubridge_report *report = cubridge_report_create();
    cubridge_context *own = nullptr, *cubridges = nullptr;
    cubridge_open(nullptr, nullptr, &cubridges, nullptr);
    if (CUBRIDGE_OPEN(kernels, nullptr, &own, report) == CUBRIDGE_OK &&
        describe(own, {.text = &text, .fault = fault}, report) == CUBRIDGE_OK)
        text += std::string("\n") + cubridge_context_info(own)->module + "\n" +
                (cubridges ? cubridge_context_info(cubridges)->module : "none");
    else
        text = cubridge_report_text(report, CUBRIDGE_ERROR);
    cubridge_close(own);
    cubridge_close(cubridges);
    cubridge_report_destroy(report);
    return text.c_str();
}
