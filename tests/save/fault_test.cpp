// Each commit of these tests writes its number to two chunks and to the host's data. So a world that has half
// of one shows it.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "karst/save/check.h"
#include "save/faulty_disk.h"
#include "save/record_table.h"
#include "support/scratch_folder.h"
#include "support/sweep.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

constexpr std::array<VoxelPos, 2> marks{{{1, 1, 1}, {70, 1, 1}}};

Result<> mark(World& world, int number) {
    Edit edit = world.edit();
    for (const VoxelPos p : marks) {
        if (Result<> set = edit.set(p, static_cast<MaterialId>(number)); !set) return set;
    }
    // Long enough for several pages, and not to be compressed.
    std::string filler;
    for (Random random(number); filler.size() < 5000;) filler += static_cast<char>(random.integer(0, 256));
    edit.set_data("number", std::to_string(number) + " " + filler);
    return world.commit(edit);
}

/// The number of the last commit that the file has.
int reopen(const std::filesystem::path& path, bool read_only) {
    Result<World> world = World::open(path, {.read_only = read_only});
    EXPECT_TRUE(ok(world));
    if (!world) return -1;
    const int number = std::stoi(world->data("number").value());
    for (const VoxelPos p : marks) EXPECT_EQ(read(*world, p), number);
    for (const Error& problem : world->take_problems())
        EXPECT_TRUE(read_only && problem.message.find("it has unsaved work") != std::string::npos)
            << problem.message;
    return number;
}

class Faults : public testing::Test {
protected:
    Faults() {
        World world = World::create(Scene()).value();
        EXPECT_TRUE(mark(world, 1) && world.save_as(path));
        original = folder.read("w.karst");
    }

    void restore() {
        for (const auto& entry : std::filesystem::directory_iterator(folder / "")) remove(entry);
        remove_all(user_folder / "karst");
        folder.write("w.karst", original);
    }

    /// Commits, journals and saves, whatever fails.
    void work(World& world) {
        for (int number = 2; number <= 5; ++number) {
            if (mark(world, number)) committed = number;
            if (number != 3) static_cast<void>(world.flush());
            if (number % 2 == 1 && number < 5 && world.save()) acknowledged = committed;
        }
    }

    void expect_sound() {
        const int saved = reopen(path, true);
        EXPECT_GE(saved, acknowledged);
        const int recovered = reopen(path, false);
        EXPECT_GE(recovered, saved);
        EXPECT_LE(recovered, committed);
        EXPECT_EQ(check_save(path).value().damage, std::vector<std::string>());
    }

    ScratchFolder folder;
    ScratchUserFolder user_folder;
    std::filesystem::path path = folder / "w.karst";
    std::string original;
    int acknowledged = 1, committed = 1;
};

TEST_F(Faults, APowerCutAtEachCallLosesNoSaveAndHalvesNoCommit) {
    int call = 1;
    for (bool fired = true; fired && !HasFailure(); call += sweep_step) {
        SCOPED_TRACE(call);
        restore();
        acknowledged = committed = 1;
        FaultyDisk disk;
        disk.fail_at(call, true);
        if (Result<World> world = World::open(path)) work(*world);
        fired = disk.fired();
        Random random(call);
        disk.cut_power(random);
        disk.mend();
        expect_sound();
    }
    EXPECT_GT(call, 100);
    EXPECT_EQ(acknowledged, 3);
}

TEST_F(Faults, AfterAFailureAtEachCallALaterSaveHasAll) {
    int call = 1;
    for (bool fired = true; fired && !HasFailure(); call += sweep_step) {
        SCOPED_TRACE(call);
        restore();
        acknowledged = committed = 1;
        FaultyDisk disk;
        disk.fail_at(call, call % 2 == 0);
        if (Result<World> world = World::open(path)) {
            work(*world);
            disk.mend();
            ASSERT_TRUE(ok(world->save()));
            acknowledged = committed;
        }
        fired = disk.fired();
        disk.mend();
        expect_sound();
    }
    EXPECT_GT(call, 100);
}

TEST_F(Faults, SavingOverAnotherWorldLeavesTheOneOrTheOther) {
    for (int call = 1; !HasFailure(); ++call) {
        SCOPED_TRACE(call);
        restore();
        FaultyDisk disk;
        World world = World::create(Scene()).value();
        ASSERT_TRUE(mark(world, 2));
        disk.fail_at(call, false);
        const bool saved = world.save_as(path, {.replace = true}).has_value();
        disk.mend();
        EXPECT_EQ(reopen(path, true), saved ? 2 : 1);
        ASSERT_TRUE(ok(world.save_as(path, {.replace = true})));
        EXPECT_EQ(reopen(path, true), 2);
        if (!disk.fired()) break;
    }
}

TEST_F(Faults, AFullDiskOrAReadOnlyFileIsReportedAndLosesNothing) {
    for (const bool full : {true, false}) {
        restore();
        FaultyDisk disk;
        disk.read_only = !full;
        World world = World::open(path, {}, {.edit_bytes = 0}).value();
        disk.full = full;
        ASSERT_TRUE(mark(world, 2));
        world.update({.time = std::chrono::hours(1)});
        EXPECT_NE(world.take_problems().at(0).message.find(full ? "full" : "cannot open"), std::string::npos);
        EXPECT_TRUE(fails_with(world.save(), full ? "w.karst: cannot write: the disk is full" : "read-only"));
        EXPECT_TRUE(world.unsaved());
        EXPECT_EQ(folder.read("w.karst"), original);
        disk.full = disk.read_only = false;
        ASSERT_TRUE(ok(world.save()));
        EXPECT_EQ(reopen(path, true), 2);
    }
}

TEST_F(Faults, AReadOnlyFileIsNeitherReplacedNorChanged) {
    permissions(path, std::filesystem::perms::owner_read);
    EXPECT_TRUE(fails_with(World::create(Scene())->save_as(path, {.replace = true}), "read-only"));
    {
        World world = World::open(path).value();
        ASSERT_TRUE(mark(world, 2));
        EXPECT_TRUE(fails_with(world.save(), "read-only"));
    }
    EXPECT_EQ(folder.read("w.karst"), original);
    EXPECT_EQ(reopen(path, false), 2);
}

class ReadOnlyFolder : public Faults {
protected:
    using Perms = std::filesystem::perms;

    ReadOnlyFolder() { permissions(user_folder / "", Perms::all); }
    ~ReadOnlyFolder() override { permissions(folder / "", Perms::owner_all); }

    void make_read_only() {
        constexpr Perms no_writing =
            Perms::all & ~(Perms::owner_write | Perms::group_write | Perms::others_write);
        for (const auto& entry : std::filesystem::directory_iterator(folder / ""))
            permissions(entry, no_writing);
        permissions(folder / "", no_writing);
    }

    /// Runs it in a process that is not root's, and which then ends with nothing closed.
    bool holds_until_a_crash(const std::function<bool(World&)>& act, const OpenOptions& options = {}) {
        const pid_t child = fork();
        if (child == 0) {
            constexpr uid_t nobody = 65534;
            if (geteuid() == 0 && setuid(nobody) != 0) _exit(1);
            Result<World> world = World::open(path, options);
            _exit(world && act(*world) ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        return status == 0;
    }
};

TEST_F(ReadOnlyFolder, WorkSurvivesACrash) {
    make_read_only();
    EXPECT_TRUE(holds_until_a_crash([](World& world) { return mark(world, 2) && world.flush(); }));
    EXPECT_EQ(folder.file_count(), 1);
    EXPECT_TRUE(holds_until_a_crash([](World& world) { return read(world, marks[0]) == 2; }));
}

TEST_F(ReadOnlyFolder, AJournalInItIsRecoveredAndStaysDiscarded) {
    {
        World world = World::open(path).value();
        ASSERT_TRUE(mark(world, 2));
    }
    make_read_only();
    const auto has = [](MaterialId number) {
        return [=](World& world) { return read(world, marks[0]) == number; };
    };
    EXPECT_TRUE(holds_until_a_crash(has(2)));
    EXPECT_TRUE(holds_until_a_crash(has(1), {.discard_unsaved = true}));
    EXPECT_TRUE(holds_until_a_crash(has(1)));
    EXPECT_TRUE(
        holds_until_a_crash([](World& world) { return world.take_problems().empty(); }, {.read_only = true}));
}

TEST_F(Faults, AWorldThatIsMovedAfterACrashInASaveIsWhole) {
    int call = 1;
    for (bool fired = true; fired && !HasFailure(); call += sweep_step) {
        SCOPED_TRACE(call);
        restore();
        FaultyDisk disk;
        bool saved = false;
        {
            World world = World::open(path).value();
            ASSERT_TRUE(mark(world, 2));
            disk.fail_at(call, true);
            saved = world.save().has_value();
        }
        fired = disk.fired();
        disk.mend();
        const ScratchFolder elsewhere;
        elsewhere.write("alone", folder.read("w.karst"));
        EXPECT_GE(reopen(elsewhere / "alone", true), saved ? 2 : 1);
        EXPECT_TRUE(check_save(elsewhere / "alone").value().damage.empty());
        // A writer leaves a plain database, which SQLite itself accepts.
        EXPECT_GE(reopen(elsewhere / "alone", false), saved ? 2 : 1);
        EXPECT_TRUE(
            save::RecordTable(elsewhere / "alone", save::Database::Mode::plain, "").has_valid_structure());
    }
    EXPECT_GT(call, 15);
}

/// SQLite's own `-journal`, as the first release left it, at each moment of a save.
TEST_F(Faults, ARollbackJournalAppliesOnlyToTheFileThatItWasMadeFor) {
    std::vector<std::string> backups;
    for (const int number : {2, 3}) {
        restore();
        {
            World world = World::open(path).value();
            ASSERT_TRUE(mark(world, number) && world.save());
        }
        backups.push_back(folder.read("w.karst"));
    }
    const ScratchFolder elsewhere;
    elsewhere.write("newer", backups[0]);
    backups = {backups[1], original, backups[1].substr(0, backups[1].size() / 2)};
    int hot = 0;
    for (int call = 1; !HasFailure(); ++call) {
        SCOPED_TRACE(call);
        restore();
        FaultyDisk disk;
        {
            save::RecordTable newer(elsewhere / "newer", save::Database::Mode::plain, "");
            save::RecordTable table(path, save::Database::Mode::plain, "");
            table.run("PRAGMA cache_size = 1");
            disk.fail_at(call, true);
            const auto failure = failure_of([&] {
                table.transaction([&] {
                    newer.for_each([&](const save::Record& record) { table.put(record); });
                    table.set_head(newer.head());
                });
            });
            if (!failure) break;
        }
        disk.mend();
        const std::string crashed = folder.read("w.karst");
        const std::string journal = folder.read("w.karst-journal");
        hot += crashed != original ? 1 : 0;
        for (const std::string& backup : backups) {
            folder.write("w.karst", backup);
            folder.write("w.karst-journal", journal);
            static_cast<void>(World::open(path));
            EXPECT_TRUE(folder.read("w.karst") == backup);
        }
        folder.write("w.karst", crashed);
        folder.write("w.karst-journal", journal);
        for (const bool read_only : {true, false}) {
            World world = World::open(path, {.read_only = read_only}).value();
            for (const VoxelPos p : marks) EXPECT_EQ(read(world, p), std::stoi(world.data("number").value()));
        }
        EXPECT_FALSE(exists(folder / "w.karst-journal"));
        EXPECT_TRUE(check_save(path).value().damage.empty());
    }
    EXPECT_GT(hot, 5);
}

/// Tells `pipe` the number of each commit that it has saved, until it is killed.
[[noreturn]] void edit_without_end(const std::filesystem::path& path, int first, int pipe) {
    World world = World::open(path).value();
    for (int number = first; mark(world, number); ++number) {
        if (number % 3 == 0) world.update();
        if (number % 2 == 0 && (!world.save() || write(pipe, &number, sizeof number) < 0)) break;
    }
    _exit(1);
}

TEST_F(Faults, KillsAtRandomMomentsLoseNoSave) {
    Random random(1);
    for (int life = 0; life < 25 && !HasFailure(); ++life) {
        const int first = reopen(path, false) + 1;
        std::array<int, 2> ends{};
        ASSERT_EQ(pipe(ends.data()), 0);
        const pid_t child = fork();
        ASSERT_GE(child, 0);
        if (child == 0) edit_without_end(path, first, ends[1]);
        close(ends[1]);
        const auto hear = [&] { return ::read(ends[0], &acknowledged, sizeof acknowledged) > 0; };
        ASSERT_TRUE(life % 2 == 0 || hear());
        std::this_thread::sleep_for(std::chrono::microseconds(random.integer(0, 40'000)));
        kill(child, SIGKILL);
        int status = 0;
        waitpid(child, &status, 0);
        EXPECT_TRUE(WIFSIGNALED(status));
        while (hear()) {
        }
        close(ends[0]);
        committed = std::max(acknowledged, first) + 2;
        expect_sound();
    }
}

TEST_F(Faults, WritersThatComeAndGoNeverOverlap) {
    const auto take_turns = [&] {
        for (int turns = 0; turns < 100;) {
            const Result<World> world = World::open(path);
            if (!world) continue;
            ++turns;
            if (!create_directory(folder / "held")) _exit(1);
            std::this_thread::yield();
            remove(folder / "held");
        }
        _exit(0);
    };
    std::array<pid_t, 4> children{};
    for (pid_t& child : children) {
        child = fork();
        if (child == 0) take_turns();
    }
    for (const pid_t child : children) {
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
    }
}

}  // namespace
}  // namespace karst::test
