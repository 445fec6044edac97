// The world that is open in the sandbox, with its streaming, its steps of undo and its autosave.
#pragma once

#include <future>
#include <utility>

#include "karst/formats/output_rule.h"
#include "karst/io/document.h"
#include "sandbox/editing/autosave.h"

namespace karst::app::sandbox {

/// A world that is being edited. An artist's file is a world too, which holds nothing but its asset. Failures
/// throw.
///
/// A world with a file keeps its unsaved work in its journal. One without gets an autosave when it first
/// changes, which is an ordinary save in the user's folder. A joined world is the server's to save, so it has
/// neither.
class Document {
public:
    struct Source {
        std::string input;  ///< As `karst render` would take it.
        bool is_autosave = false;
        bool is_voxel_file = false;
        bool is_joined = false;  ///< Whether it is a copy of a server's world. Then it has no `input`.
        bool is_minecraft =
            false;  ///< Whether its terrain is a Minecraft world's, which adds materials as it loads.
        std::uint32_t seed = 0;
        std::string reading_words{};  ///< As in `InputOptions`.
        /// The files that the document was made from, or has been saved as. No export may replace one.
        std::vector<std::filesystem::path> files{};
        std::optional<VoxFile> vox{};
        bool has_terrain = false;  ///< For a joined world, whose terrain may not have arrived.
        /// For as long as the world has no setup of its own.
        io::PictureSetup picture{};
    };

    /// Where the user is. It is stored with each change and each save.
    struct View {
        Camera camera;
        bool orbits = false;
    };
    [[nodiscard]] static std::optional<View> stored_view(World& world);
    void set_view(const View& view) { view_ = view; }

    /// The world is shared with whatever must outlive it, such as a client.
    Document(std::shared_ptr<World> world, Source source);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] std::string name() const;
    /// One that knows the files and folders of the source.
    [[nodiscard]] OutputRule output_rule(OutputRule::Replace replace) const;
    /// Whether it has a `.karst` file.
    [[nodiscard]] bool has_file() const { return has_file_; }
    [[nodiscard]] bool unsaved() const { return unsaved_; }

    [[nodiscard]] bool joined() const { return source_.is_joined; }
    [[nodiscard]] bool hosted() const { return hosted_; }
    /// Whether other players change it too.
    [[nodiscard]] bool shared() const { return joined() || hosted_; }
    /// A world with no file gets its autosave at once, for the server to save the guests' work in. Throws if
    /// that fails.
    void begin_hosting();
    void end_hosting() { hosted_ = false; }
    /// Notes what other players, the simulation and the server's saves have done. It shows after the next
    /// step of streaming.
    void take_shared_changes();

    /// From now on every change throws the reason, until that is set to be empty.
    void lock(std::string reason) { lock_ = std::move(reason); }
    [[nodiscard]] bool locked() const { return !lock_.empty(); }
    [[nodiscard]] const std::string& lock_reason() const { return lock_; }
    /// Throws if it is locked.
    void check_unlocked() const;

    // These never wait for streaming, which has a thread of its own.

    /// Call it once a frame. If the background step of streaming is done, it takes the result and starts the
    /// next.
    void stream(const Loader& loader, int frame);
    [[nodiscard]] const Scene& scene() const { return world_.scene(); }
    /// The instance that shows the asset, if the world is nothing else. Otherwise it is null, as is the next.
    [[nodiscard]] InstanceId root() const { return root_; }
    [[nodiscard]] const std::shared_ptr<const ModelSet>& asset() const { return asset_; }
    [[nodiscard]] const io::PictureSetup& picture() const { return picture_ ? *picture_ : source_.picture; }
    void set_default_picture(io::PictureSetup picture) { source_.picture = std::move(picture); }
    [[nodiscard]] bool has_own_picture() const { return picture_.has_value(); }
    /// The frame that `voxels` shows, and a number that rises whenever those may have changed.
    [[nodiscard]] int frame() const { return shown_.frame; }
    [[nodiscard]] std::uint64_t version() const { return version_; }
    [[nodiscard]] const Snapshot& voxels() const { return shown_.voxels; }
    [[nodiscard]] const Meshes& meshes() const { return shown_.meshes; }
    [[nodiscard]] const WorldStats& stats() const { return shown_.stats; }
    [[nodiscard]] bool loading() const {
        return !loader_ || shown_.stats.awaited > 0 || (shown_.stats.meshing && !meshed_) || !streamed_;
    }
    [[nodiscard]] std::vector<Error> take_problems() { return std::exchange(problems_, {}); }

    /// Waits for the step of streaming that is under way, so that the world is safe to use. Make changes
    /// through the calls below.
    [[nodiscard]] World& world();
    /// Only waits for that step, for something else that uses the world. It never throws.
    void settle() const;

    /// Shows another frame at once.
    void show_frame(int frame);

    /// A number that rises with each change to the world.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    /// The terrain of the chunks that a box meets.
    [[nodiscard]] Volume terrain_around(const Box& box);

    /// Changes from now until the next call are one step of undo.
    void begin_step() { joins_ = false; }
    void commit(Edit& edit);
    /// As no step of undo.
    void commit_aside(Edit& edit);
    void change_models(const std::function<void(Models&)>& change);
    void change_model(ModelId id, const std::function<void(ModelSet&)>& change);
    MaterialId add_material(Material material);
    void change_picture(const io::PictureSetup& picture, const Lighting& lighting);
    /// All that happens from now on is one step of undo, which also puts the bodies back where they are now.
    void begin_play();
    /// `act` changes the world itself. It is told whether its commits must join the last step. In a shared
    /// world they never do, and `begin_play` is not for one, since its step would put back others' bodies.
    void play(const std::function<void(bool)>& act);
    /// These return false if there is no step to undo or redo.
    bool undo();
    bool redo();

    void save();
    void save_as(const std::filesystem::path& path, bool replace);
    /// Writes the asset. From now on that is the document's file, in place of any `.karst` one. Unless the
    /// file `holds_all`, the document stays unsaved, and can be recovered.
    void save_as_vox(const std::filesystem::path& path, bool replace, bool holds_all);
    /// For a document that starts with work which is in no file.
    void mark_unsaved();
    /// Drops any unsaved work, and the autosave. The document may then only be destroyed.
    void discard();

private:
    struct StreamedView {
        Snapshot voxels;
        Meshes meshes;
        WorldStats stats;
        std::vector<Error> problems;
        int frame = 0;
        bool has_new_chunks = false;
    };

    StreamedView advance(int frame);
    void take(StreamedView shown);
    /// Commits as part of the present step.
    void commit_step(Edit& edit);
    /// Reads the world's feed, and returns whether there has been a commit, and not only moves.
    bool read_changes();
    /// Reads what is kept at hand of the world: its asset and its picture's setup.
    void read_contents();
    /// After a commit: starts the autosave if there is no file, and shows the change at once.
    void show_change();
    void start_autosave();
    void note_autosave();
    void store_view();

    std::shared_ptr<World> owner_;
    World& world_;
    ChangeCursor changes_;
    Source source_;
    View view_;
    bool has_file_, unsaved_, hosted_ = false;
    std::string lock_;
    std::optional<LoaderId> loader_;
    bool meshed_ = false;  // Whether all that has loaded was meshed, so only edits are left.
    bool streamed_ = false, joins_ = false, autosave_failed_ = false;
    bool has_new_step_ = false;  // Whether the feed has had a step of undo since `play` began.
    int frame_ = 0;
    std::uint64_t revision_ = 0, version_ = 0;
    bool has_unshown_changes_ = false;
    InstanceId root_;
    std::shared_ptr<const ModelSet> asset_;
    std::optional<io::PictureSetup> picture_;
    StreamedView shown_;
    std::vector<Error> problems_;
    std::future<StreamedView> streaming_;  // Last, so that it ends before the rest goes.
};

}  // namespace karst::app::sandbox
