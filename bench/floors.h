// The floors that `karst-bench --check` holds rows to. They are written once, in docs/performance.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace karst::bench {

/// The least ratio that each row may have.
class Floors {
public:
    /// Reads the Markdown tables that have a column `Floor`. A line counts if its first cell is one name in
    /// backticks and nothing else. Throws if its floor is neither a number nor `none`, or if a name comes
    /// twice.
    explicit Floors(std::string_view page);

    /// A name stands for that row and for those under it, so `store/get` covers `store/get/hills`. It may say
    /// so with a last part of `*`. The longest name that covers a row decides.
    [[nodiscard]] std::optional<double> of(std::string row) const;

private:
    std::map<std::string, std::optional<double>> by_name_;
};

}  // namespace karst::bench
