// Kills the program, interrupts it, or fills its disk, at each of its calls that change a file. strace does
// that.
#include <map>

#include "app/program.h"
#include "karst/save/check.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

/// The contents of a folder's files by name. A folder has none.
using Contents = std::map<std::string, std::string>;

constexpr const char* textured_box = R"(
    local paint = texture{ name = 'paint', size = 2, pixel = function() return seed == 0 and '#ff0000' or '#0000ff' end }
    return scene{ shape = box(2 + seed, 2, 2):as(material{ name = 'paint' .. seed, texture = paint }) })";

class Interrupted : public ProgramTest {
protected:
    void SetUp() override {
        if (shell("strace -o /dev/null true") != 0) {
            ASSERT_EQ(std::getenv("CI"), nullptr) << folder.read("err");
            GTEST_SKIP() << "strace is missing, or may not trace";
        }
        folder.write("s.lua", textured_box);
        create_directory(folder / "o");
    }

    /// Of "o", where the outputs go.
    [[nodiscard]] Contents contents(bool with_hidden = true) const {
        Contents all;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder / "o")) {
            const std::string name = entry.path().filename();
            if (with_hidden || !name.starts_with('.'))
                all[name] = entry.is_directory() ? "" : folder.read("o/" + name);
        }
        return all;
    }

    void restore(const Contents& files) const {
        remove_all(folder / "o");
        create_directory(folder / "o");
        for (const auto& [name, bytes] : files) folder.write("o/" + name, bytes);
    }

    Contents after(const std::string& arguments) {
        EXPECT_EQ(run(arguments), 0) << folder.read("err");
        return contents();
    }

    /// Starts from `files` each time, and calls `check(status)` after each run that met the fault.
    void at_each_call(const std::string& fault, const Contents& files, const std::string& arguments,
                      const std::function<void(int)>& check) {
        int faults = 0;
        for (const char* const call : {"write", "pwrite64", "fsync", "fdatasync", "ftruncate", "mkdir",
                                       "link", "rename", "renameat2", "unlink", "unlinkat", "rmdir"}) {
            for (int nth = 1; !HasFailure(); ++nth, ++faults) {
                SCOPED_TRACE(fmt::format("{} at {} number {} of: {}", fault, call, nth, arguments));
                restore(files);
                // The question mark allows a call that this processor lacks.
                const int status = shell(
                    fmt::format("strace -o trace -e 'trace=?{0}' -e 'inject=?{0}:{1}:when={2}' '{3}' {4}",
                                call, fault, nth, KARST_PROGRAM, arguments));
                const std::string trace = folder.read("trace");
                if (trace.find("INJECTED") == std::string::npos && trace.find(" SIG") == std::string::npos)
                    break;
                check(status);
            }
        }
        EXPECT_GT(faults, 5);
    }

    /// The first file of each is the one that a reader opens first.
    const std::map<std::string, std::string> sets{
        {"a.obj", "convert s.lua o/a.obj --threads 1 --force"},
        {"a.png", "render s.lua -o o/a.png --threads 1 --renderer sprites --sheet"},
        {"a-0000.png", "render s.lua -o o/a.png --threads 1 --renderer sprites --turntable 2"},
        {"a.vox", "convert s.lua o/a.vox --threads 1 --force"}};
};

TEST_F(Interrupted, AKillNeverMixesTwoRunsAndTheNextRunTidiesUp) {
    for (const auto& [main_file, command] : sets) {
        restore({});
        const Contents fresh = after(command + " --seed 2");
        const Contents old = after(command);
        const bool is_single = old.size() == 1;
        at_each_call("signal=KILL", old, command + " --seed 2", [&, first = main_file](int /*status*/) {
            const Contents left = contents(false);
            EXPECT_TRUE(std::ranges::includes(old, left) || std::ranges::includes(fresh, left));
            EXPECT_TRUE(left.contains(first) ? left.size() == old.size() : !is_single);
            Contents tidied = after("convert s.lua o/other.stl");
            tidied.erase("other.stl");
            EXPECT_TRUE(tidied == old || tidied == fresh);
        });
    }
}

TEST_F(Interrupted, CtrlCLeavesTheOldFilesOrTheNewAndNothingElse) {
    for (const auto& [main_file, command] : sets) {
        restore({});
        const Contents fresh = after(command + " --seed 2");
        const Contents old = after(command);
        at_each_call("signal=INT", old, command + " --seed 2", [&](int status) {
            EXPECT_TRUE(contents() == fresh || (status != 0 && contents() == old));
        });
    }
    at_each_call("signal=TERM", {}, "convert s.lua o/w.karst --threads 1", [&](int /*status*/) {
        EXPECT_TRUE(contents().empty() || (contents().size() == 1 && check_save(folder / "o/w.karst")));
    });
}

TEST_F(Interrupted, OnAFullDiskTheStatusSaysWhetherTheFilesWereReplaced) {
    for (const auto& [main_file, command] : sets) {
        restore({});
        const Contents fresh = after(command + " --seed 2");
        const Contents old = after(command);
        at_each_call("error=ENOSPC", old, command + " --seed 2",
                     [&](int status) { EXPECT_TRUE(contents(false) == (status == 0 ? fresh : old)); });
    }
}

TEST_F(Interrupted, OnAFullDiskTheStatusSaysWhetherAWorldWasReplaced) {
    Contents old = after("convert s.lua o/w.karst");
    std::string& bytes = old.at("w.karst");
    bytes[bytes.rfind("\x28\xB5\x2F\xFD") + 9] ^= 1;  // In a record's zstd frame.
    for (const char* const command :
         {"convert s.lua o/w.karst --force --threads 1", "check o/w.karst --repair"}) {
        for (const char* const fault : {"error=ENOSPC", "error=EIO"}) {
            at_each_call(fault, old, command, [&](int status) {
                EXPECT_TRUE(status == 0 ? check_save(folder / "o/w.karst").value().damage.empty()
                                        : contents(false) == old)
                    << status << folder.read("err");
            });
        }
    }
}

TEST_F(Interrupted, FilesAreSyncedBeforeTheyAreNamedAndTheirFolderAfterwards) {
    for (const auto& [main_file, command] : sets) {
        restore({});
        ASSERT_EQ(
            shell(fmt::format("strace -y -o trace -e trace=/sync,/rename '{}' {}", KARST_PROGRAM, command)),
            0);
        const std::string trace = folder.read("trace");
        for (const auto& [name, bytes] : contents()) {
            const std::size_t named = trace.find(fmt::format("/o/{}\"", name));
            ASSERT_NE(named, std::string::npos) << trace;
            EXPECT_LT(trace.find(fmt::format("/{}>)", name)), named) << trace;
            EXPECT_NE(trace.find("/o>)", named), std::string::npos) << trace;
        }
    }
}

TEST_F(Interrupted, ABackupThatIsRestoredAfterAKilledEditStaysAsItIs) {
    folder.write(
        "dig.lua",
        "world:add(sphere(40):displace(9 * noise3{ size = 3 })) world:commit() world:carve(sphere(9))");
    const auto voxels = [&] {
        EXPECT_EQ(run("info o/w.karst --json"), 0) << folder.read("err");
        return folder.read("out");
    };
    std::vector backups{after("convert room o/w.karst").at("w.karst")};
    backups.push_back(after("convert s.lua o/w.karst --force").at("w.karst"));
    const Contents before = after("edit o/w.karst dig.lua");
    backups.push_back(before.at("w.karst"));
    const std::string old_voxels = voxels();
    folder.write("dig.lua", "world:carve(box(90, 20, 90))");
    backups.push_back(after("edit o/w.karst dig.lua").at("w.karst"));
    const std::string new_voxels = voxels();

    at_each_call("signal=KILL", before, "edit o/w.karst dig.lua --threads 1", [&](int /*status*/) {
        const Contents crashed = contents();
        for (std::size_t i = 0; i < backups.size(); ++i) {
            restore(crashed);
            // Some are copied over it, and some moved.
            if (i % 2 == 1) remove(folder / "o/w.karst");
            folder.write("o/w.karst", backups[i]);
            EXPECT_EQ(run("info o/w.karst --region 0,0,0,1,1,1"), 0) << folder.read("err");
            EXPECT_TRUE(folder.read("o/w.karst") == backups[i]) << "backup " << i;
        }
        restore(crashed);
        const std::string left = voxels();
        EXPECT_TRUE(left == old_voxels || left == new_voxels);
    });
}

}  // namespace
}  // namespace karst::test
