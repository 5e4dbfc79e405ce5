// One small linear system, for cuSPARSE and cuSOLVER: the second difference, whose eigenvalues are
// known.
#pragma once

#include "../checks.hpp"

#include <cmath>

constexpr int N = 48;
using Vector = std::vector<double>;

struct Sparse {
    std::vector<int> offsets{0}, columns;
    Vector values;

    // N by N, with these numbers on its three middle diagonals.
    Sparse(double below, double middle, double above)
    {
        const double band[] = {below, middle, above};
        for (int row = 0; row < N; row++) {
            for (int column = std::max(row - 1, 0); column < std::min(row + 2, N); column++) {
                if (band[column - row + 1] != 0) {
                    columns.push_back(column);
                    values.push_back(band[column - row + 1]);
                }
            }
            offsets.push_back(int(values.size()));
        }
    }
    int count() const
    {
        return int(values.size());
    }
    // `x` may hold several columns, one after another.
    Vector times(const Vector &x) const
    {
        Vector product(x.size());
        for (size_t i = 0; i < x.size(); i++)
            for (int entry = offsets[i % N]; entry < offsets[i % N + 1]; entry++)
                product[i] += values[entry] * x[i - i % N + columns[entry]];
        return product;
    }
    // By columns.
    Vector dense() const
    {
        Vector identity(N * N);
        for (int i = 0; i < N; i++)
            identity[i * N + i] = 1;
        return times(identity);
    }
};

struct DeviceSparse {
    explicit DeviceSparse(const Sparse &matrix)
        : offsets(matrix.offsets), columns(matrix.columns), values(matrix.values)
    {
    }
    DeviceArray<int> offsets, columns;
    DeviceArray<double> values;
};

inline Vector some_values(int count = N)
{
    Vector values(count);
    for (int i = 0; i < count; i++)
        values[i] = std::sin(1.0 + i);
    return values;
}

inline void expect_close(const Vector &actual, const Vector &expected, const char *what)
{
    EXPECT_EQUAL(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); i++)
        expect_small(std::abs(actual[i] - expected[i]), 1e-9, what);
}

// A library may ask for no room, and still want an address.
struct Workspace : DeviceArray<char> {
    explicit Workspace(size_t bytes) : DeviceArray<char>(bytes + 256)
    {
    }
};
