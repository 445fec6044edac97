// Reads floors from the tables of a Markdown page.
#include "floors.h"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace karst::bench {
namespace {

/// Without their spaces. There are none if the line is not part of a table.
std::vector<std::string> table_cells(const std::string& line) {
    std::vector<std::string> cells;
    if (!line.starts_with('|')) return cells;
    std::istringstream rest(line.substr(1));
    for (std::string cell; std::getline(rest, cell, '|');) {
        std::erase(cell, ' ');
        cells.push_back(cell);
    }
    return cells;
}

bool is_one_name(const std::string& cell) {
    return cell.starts_with('`') && cell.find('`', 1) == cell.size() - 1;
}

std::optional<double> parse_floor(const std::string& name, const std::string& cell) {
    if (cell == "none") return std::nullopt;
    double floor = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), floor);
    if (error != std::errc() || end != cell.data() + cell.size())
        throw std::runtime_error("the floor of " + name + " is '" + cell +
                                 "', which is neither a number nor 'none'");
    return floor;
}

}  // namespace

Floors::Floors(std::string_view page) {
    std::istringstream lines{std::string(page)};
    std::vector<std::string> header;
    for (std::string line; std::getline(lines, line);) {
        std::vector<std::string> cells = table_cells(line);
        if (cells.empty() || header.empty()) {
            header = cells;
            continue;
        }
        const auto column = static_cast<std::size_t>(std::ranges::find(header, "Floor") - header.begin());
        if (column == header.size() || !is_one_name(cells[0])) continue;
        cells.resize(header.size());
        std::string name = cells[0].substr(1, cells[0].size() - 2);
        if (name.ends_with("/*")) name.resize(name.size() - 2);
        if (!by_name_.emplace(name, parse_floor(name, cells[column])).second)
            throw std::runtime_error(name + " has two floors");
    }
}

std::optional<double> Floors::of(std::string row) const {
    while (!by_name_.contains(row)) {
        const std::size_t slash = row.rfind('/');
        if (slash == std::string::npos) return std::nullopt;
        row.resize(slash);
    }
    return by_name_.at(row);
}

}  // namespace karst::bench
