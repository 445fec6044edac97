// A symmetric, positive definite matrix that keeps each row only from its first entry to the diagonal, and
// its Cholesky factor, which fills no more than that (Jennings, 1966).
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace karst::physics {

class Skyline {
public:
    void clear() {
        rows_.clear();
        entries_.clear();
    }

    /// Appends a row, with `entry(column)` from the column `first` to the diagonal.
    template <class Entry>
    void add_row(int first, const Entry& entry) {
        const int row = size();
        rows_.push_back({first, static_cast<int>(entries_.size()) - first});
        for (int column = first; column <= row; ++column) entries_.push_back(entry(column));
    }

    [[nodiscard]] int size() const { return static_cast<int>(rows_.size()); }

    /// Factors the rows from `begin` to `end`, none of which may start before `begin`. Those for which
    /// `counts(row)` is false are left out, with their columns.
    template <class Counts>
    void factor(int begin, int end, const Counts& counts) {
        // Rounding may take a pivot below what the matrix's own diagonal guarantees.
        constexpr double least_pivot = 1e-12;
        factor_.resize(entries_.size());
        for (int i = begin; i < end; ++i) {
            const Row row = rows_[i];
            const bool is_in = counts(i);
            for (int j = row.first; j <= i; ++j) {
                const Row above = rows_[j];
                double sum = is_in ? entries_[row.origin + j] : 0;
                for (int k = std::max(row.first, above.first); is_in && k < j; ++k)
                    sum -= factor_[row.origin + k] * factor_[above.origin + k];
                // The diagonal is kept as its inverse, which is 0 for a row that is left out.
                if (j < i) {
                    factor_[row.origin + j] = sum * factor_[above.origin + j];
                } else {
                    factor_[row.origin + i] =
                        is_in ? 1 / std::sqrt(std::max(sum, least_pivot * entries_[row.origin + i])) : 0;
                }
            }
        }
    }

    /// Replaces those rows of a right-hand side by the solution, which is 0 for the rows that were left out.
    void solve(int begin, int end, std::span<double> x) const {
        for (int i = begin; i < end; ++i) {
            const Row row = rows_[i];
            for (int k = row.first; k < i; ++k) x[i] -= factor_[row.origin + k] * x[k];
            x[i] *= factor_[row.origin + i];
        }
        for (int i = end - 1; i >= begin; --i) {
            const Row row = rows_[i];
            x[i] *= factor_[row.origin + i];
            for (int k = row.first; k < i; ++k) x[k] -= factor_[row.origin + k] * x[i];
        }
    }

private:
    struct Row {
        int first;
        int origin;  ///< Where its column 0 would be among the entries.
    };

    std::vector<Row> rows_;
    std::vector<double> entries_, factor_;
};

}  // namespace karst::physics
