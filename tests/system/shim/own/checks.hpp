// Runs a program's checks, each whether or not the one before it failed.
#pragma once

#include "program.hpp"

#include <cstdio>

struct Check {
    const char *name;
    void (*run)();
    bool needs_gpu = true;
};

inline bool passes(const Check &check)
{
    try {
        check.run();
        std::printf("ok %s\n", check.name);
        return true;
    } catch (const std::runtime_error &fault) {
        std::printf("FAILED %s: %s\n", check.name, fault.what());
        cudaGetLastError(); // or the next check would be blamed for it
        return false;
    }
}

inline int run_checks(const std::vector<Check> &checks, bool has_gpu)
{
    int tried = 0, passed = 0;
    for (const Check &check : checks) {
        if (has_gpu || !check.needs_gpu) {
            tried++;
            passed += passes(check);
        }
    }
    std::printf("result: %d of %d checks\n", passed, tried);
    return passed != tried;
}

// The whole of main(), for a program that only checks.
inline int run_checks(const std::vector<Check> &checks, int argc, char **argv)
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::string mode = argc == 2 ? argv[1] : "";
    if (mode == "gpu" || mode == "cpu")
        return run_checks(checks, mode == "gpu");
    std::fprintf(stderr, "usage: %s gpu|cpu\n", argv[0]);
    return 2;
}
