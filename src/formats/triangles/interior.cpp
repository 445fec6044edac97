// Finds the voxels that a shell encloses. It joins the gaps in neighbouring rows by union-find, and does not
// flood voxels, so its cost follows the size of the shell and not of the volume.
#include "formats/triangles/voxelizer.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace karst::triangles {
namespace {

struct Row {
    std::pair<int, int> yz;
    int first_x, last_x;  // Of the shell. Beyond them is outside.
    std::size_t first_gap, end_gap;
};

class Gaps {
public:
    explicit Gaps(const std::vector<VoxelPos>& sorted) {
        for (const VoxelPos p : sorted) {
            if (rows_.empty() || rows_.back().yz != std::pair(p.y, p.z))
                rows_.push_back({{p.y, p.z}, p.x, p.x, gaps_.size(), 0});
            Row& row = rows_.back();
            if (p.x > row.last_x + 1) gaps_.push_back({{row.last_x + 1, p.y, p.z}, p.x - row.last_x - 1});
            row.last_x = p.x;
            row.end_gap = gaps_.size();
        }
        parents_.resize(gaps_.size() + 1);
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    std::vector<Span> enclosed() {
        for (const Row& row : rows_) {
            const auto [y, z] = row.yz;
            for (const auto& yz : {std::pair(y - 1, z), {y + 1, z}, {y, z - 1}, {y, z + 1}}) {
                const auto other = std::ranges::lower_bound(rows_, yz, {}, &Row::yz);
                connect(row, other != rows_.end() && other->yz == yz ? &*other : nullptr);
            }
        }
        std::vector<Span> inside;
        for (std::size_t gap = 0; gap < gaps_.size(); ++gap) {
            if (root_of(gap) != root_of(outside())) inside.push_back(gaps_[gap]);
        }
        return inside;
    }

private:
    [[nodiscard]] std::size_t outside() const { return gaps_.size(); }
    [[nodiscard]] int end_of(std::size_t gap) const { return gaps_[gap].first.x + gaps_[gap].length; }

    void connect(const Row& row, const Row* other) {
        std::size_t next = other != nullptr ? other->first_gap : 0;
        for (std::size_t gap = row.first_gap; gap < row.end_gap; ++gap) {
            const int start = gaps_[gap].first.x;
            if (other == nullptr || start < other->first_x || end_of(gap) - 1 > other->last_x)
                join(gap, outside());
            if (other == nullptr) continue;
            while (next < other->end_gap && end_of(next) <= start) ++next;
            for (std::size_t i = next; i < other->end_gap && gaps_[i].first.x < end_of(gap); ++i)
                join(gap, i);
        }
    }

    std::size_t root_of(std::size_t gap) {
        while (parents_[gap] != gap) gap = parents_[gap] = parents_[parents_[gap]];
        return gap;
    }

    void join(std::size_t a, std::size_t b) {
        const auto [low, high] = std::minmax({root_of(a), root_of(b)});
        parents_[low] = high;
    }

    std::vector<Row> rows_;
    std::vector<Span> gaps_;
    std::vector<std::size_t> parents_;
};

}  // namespace

std::vector<Span> enclosed_by(std::vector<VoxelPos> shell) {
    std::ranges::sort(shell, {}, [](VoxelPos p) { return std::tuple(p.y, p.z, p.x); });
    return Gaps(shell).enclosed();
}

}  // namespace karst::triangles
