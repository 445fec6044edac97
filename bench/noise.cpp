// The kernels that generation runs, on its own layout of rows. Their peer is not packaged.
#include <glm/vec2.hpp>
#include <numeric>
#include <random>

#include "benchmarks.h"
#include "field/eval/kernels.h"

namespace karst::bench {
namespace {

constexpr int batch_rows = 32;
constexpr int noise_samples = 64 * 64 * 64;
constexpr int batches = noise_samples / field::row_size / batch_rows;
constexpr double feature_size = 32;

using Order = std::array<std::uint8_t, batch_rows>;

/// `batch(i, rows)` computes one batch, and `point(i, row, lane)` says where a sample is.
template <class Batch, class Point>
Row time_noise(Batch batch, Point point) {
    std::array<field::Row, batch_rows> rows{};
    for (int i = 0; i < batches; i += 37) {
        batch(i, rows.data());
        for (int n = 0; n < batch_rows * field::row_size; ++n) {
            const glm::dvec3 p = point(i, n / field::row_size, n % field::row_size);
            require(std::abs(rows[n / field::row_size][n % field::row_size] -
                             field::noise::gradient(p.x, p.y, p.z, 1)) < 1e-6,
                    "the kernel differs from single samples");
        }
    }
    const Timing time = race({[&] {
        for (int i = 0; i < 8 * batches; ++i) batch(i % batches, rows.data());
    }})[0];
    return rate_row("Msamples/s", 8 * noise_samples / 1e6, time);
}

}  // namespace

Row noise_grid() {
    // A batch is two columns of four bricks, as in a section.
    std::vector<field::Row> xs(256);
    std::vector<field::Row> zs(256);
    std::vector<field::Row> ys(64);
    for (int i = 0; i < 256 * field::row_size; ++i) {
        const glm::ivec2 cell(i / 16 % 16 * 4 + i % 4, i / 256 * 4 + i / 4 % 4);
        xs[i / 16][i % 16] = cell.x / feature_size + 0.3;
        zs[i / 16][i % 16] = cell.y / feature_size + 0.6;
    }
    for (int y = 0; y < 64; ++y) ys[y].fill(y / feature_size + 0.1);
    Order column{};
    Order height{};
    for (std::uint8_t row = 0; row < batch_rows; ++row) {
        column[row] = row / 16;
        height[row] = row % 16;
    }
    const auto operands = [&](std::size_t i) {
        return std::array<field::Operand, 3>{{{&xs[i / 4 * 2], column.data()},
                                              {&ys[i % 4 * 16], height.data()},
                                              {&zs[i / 4 * 2], column.data()}}};
    };
    return time_noise(
        [&](int i, field::Row* rows) { field::compute_gradient_columns(1, operands(i), batch_rows, rows); },
        [&](int i, int row, int lane) {
            return glm::dvec3(operands(i)[0][row][lane], operands(i)[1][row][lane],
                              operands(i)[2][row][lane]);
        });
}

Row noise_points() {
    std::mt19937 random(1);
    std::vector<field::Row> points(std::size_t{3} * batches * batch_rows);
    for (field::Row& row : points)
        std::ranges::generate(row, [&] { return static_cast<double>(random()) / 0x1p25; });
    Order order{};
    std::iota(order.begin(), order.end(), 0);
    const auto axis = [&](std::size_t i, int a) {
        return field::Operand{&points[(3 * i + a) * batch_rows], order.data()};
    };
    return time_noise(
        [&](int i, field::Row* rows) {
            field::compute_rows({.op = field::Op::gradient3, .seed = 1}, {axis(i, 0), axis(i, 1), axis(i, 2)},
                                batch_rows, rows);
        },
        [&](int i, int row, int lane) {
            return glm::dvec3(axis(i, 0)[row][lane], axis(i, 1)[row][lane], axis(i, 2)[row][lane]);
        });
}

}  // namespace karst::bench
