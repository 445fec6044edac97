// Splits the group with the largest error at its mean until there are enough, and then refines them by
// k-means.
#include "formats/images/color_reducer.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>

#include "karst/formats/palette_file.h"

namespace karst {
namespace {

/// How much a squared step in each sRGB channel is noticed.
constexpr glm::ivec3 channel_weights{3, 4, 2};
constexpr int refinements = 2;
/// Of colours times groups. Beyond it there are so many groups that refining them gains little.
constexpr std::size_t max_refined_pairs = 1 << 26;

glm::ivec3 channels_of(Srgb8 color) {
    return {color.r, color.g, color.b};
}

struct Moments {
    double weight = 0;
    glm::dvec3 sum{0}, squares{0};

    void add(const WeightedColor& entry) {
        const glm::dvec3 color(channels_of(entry.color));
        weight += entry.weight;
        sum += color * entry.weight;
        squares += color * color * entry.weight;
    }
    [[nodiscard]] glm::dvec3 errors() const {
        return (squares - sum * sum / weight) * glm::dvec3(channel_weights);
    }
    [[nodiscard]] Srgb8 mean() const {
        const glm::vec<3, std::uint8_t> bytes(glm::round(sum / weight));
        return {bytes.r, bytes.g, bytes.b};
    }
};

struct Member : WeightedColor {
    std::uint32_t index;
};

struct Group {
    std::span<Member> members;
    Moments moments;
    double error = 0;  // 0 if all its colours are the same.

    explicit Group(std::span<Member> colors) : members(colors) {
        for (const Member& member : members) moments.add(member);
        if (std::ranges::any_of(members,
                                [&](const Member& member) { return member.color != members[0].color; }))
            error = std::max(glm::dot(moments.errors(), glm::dvec3(1)), std::numeric_limits<double>::min());
    }

    /// Where the upper half starts, once the members are arranged. Neither half is empty.
    [[nodiscard]] std::size_t split() const {
        glm::ivec3 low(255);
        glm::ivec3 high(0);
        for (const Member& member : members) {
            low = glm::min(low, channels_of(member.color));
            high = glm::max(high, channels_of(member.color));
        }
        const glm::dvec3 errors = moments.errors();
        int axis = 0;
        for (int other = 1; other < 3; ++other) {
            if (low[axis] == high[axis] || (low[other] < high[other] && errors[other] > errors[axis]))
                axis = other;
        }
        const double mean = std::clamp(moments.sum[axis] / moments.weight, low[axis] + 0.5, high[axis] - 0.5);
        return members.size() - std::ranges::partition(members, [&](const Member& member) {
                                    return channels_of(member.color)[axis] < mean;
                                }).size();
    }
};

/// They come out in the order of their members, and so by kind.
std::vector<Group> split_into_groups(std::span<Member> members, std::size_t count) {
    std::ranges::stable_sort(members, {}, &Member::kind);
    std::vector<Group> groups;
    while (!members.empty()) {
        const auto size = std::ranges::equal_range(members, members[0].kind, {}, &Member::kind).size();
        groups.emplace_back(members.first(size));
        members = members.subspan(size);
    }
    std::ranges::make_heap(groups, {}, &Group::error);
    while (!groups.empty() && groups.size() < count && groups[0].error > 0) {
        std::ranges::pop_heap(groups, {}, &Group::error);
        const Group worst = groups.back();
        groups.pop_back();
        const std::size_t middle = worst.split();
        for (const std::span<Member> half : {worst.members.first(middle), worst.members.subspan(middle)}) {
            groups.emplace_back(half);
            std::ranges::push_heap(groups, {}, &Group::error);
        }
    }
    std::ranges::sort(groups, {}, [](const Group& group) { return group.members.data(); });
    return groups;
}

void assign_to_nearest(std::span<const WeightedColor> colors, ColorGroups& groups) {
    std::vector<Srgb8> palette;
    std::ranges::transform(groups.means, std::back_inserter(palette), &WeightedColor::color);
    for (std::size_t i = 0; i < colors.size(); ++i) {
        const auto alike = std::ranges::equal_range(groups.means, colors[i].kind, {}, &WeightedColor::kind);
        const std::size_t first = alike.begin() - groups.means.begin();
        groups.group_of[i] = static_cast<std::uint32_t>(
            first + nearest_color(std::span(palette).subspan(first, alike.size()), colors[i].color));
    }
}

void refine(std::span<const WeightedColor> colors, ColorGroups& groups) {
    for (int round = 0; round < refinements; ++round) {
        assign_to_nearest(colors, groups);
        std::vector<Moments> moments(groups.means.size());
        for (std::size_t i = 0; i < colors.size(); ++i) moments[groups.group_of[i]].add(colors[i]);
        for (std::size_t i = 0; i < moments.size(); ++i) {
            if (moments[i].weight > 0) groups.means[i].color = moments[i].mean();
        }
    }
}

}  // namespace

std::size_t nearest_color(std::span<const Srgb8> palette, Srgb8 color) {
    std::size_t nearest = 0;
    int least = std::numeric_limits<int>::max();
    for (std::size_t i = 0; i < palette.size(); ++i) {
        const glm::ivec3 step = channels_of(palette[i]) - channels_of(color);
        const glm::ivec3 parts = step * step * channel_weights;
        if (parts.x + parts.y + parts.z >= least) continue;
        least = parts.x + parts.y + parts.z;
        nearest = i;
    }
    return nearest;
}

ColorGroups group_colors(std::span<const WeightedColor> colors, std::size_t count) {
    std::vector<Member> members;
    members.reserve(colors.size());
    for (const WeightedColor& color : colors)
        members.push_back({color, static_cast<std::uint32_t>(members.size())});
    ColorGroups result{{}, std::vector<std::uint32_t>(colors.size())};
    bool exact = true;
    for (const Group& group : split_into_groups(members, count)) {
        for (const Member& member : group.members)
            result.group_of[member.index] = static_cast<std::uint32_t>(result.means.size());
        result.means.push_back({group.moments.mean(), group.moments.weight, group.members[0].kind});
        exact = exact && group.error == 0;
    }
    if (!exact && colors.size() * result.means.size() <= max_refined_pairs) refine(colors, result);
    return result;
}

std::vector<Srgb8> reduce_colors(std::span<const WeightedColor> colors, std::size_t count) {
    std::vector<Srgb8> palette;
    const std::vector<WeightedColor> means = colors.size() <= count
                                                 ? std::vector(colors.begin(), colors.end())
                                                 : group_colors(colors, count).means;
    std::ranges::transform(means, std::back_inserter(palette), &WeightedColor::color);
    return palette;
}

}  // namespace karst
