// The names that the manual's C++ takes for granted. tools/doc_examples.py makes each block a test of this.
#pragma once

#include <gtest/gtest.h>

#include "karst/audio/audio.h"
#include "karst/brush/selection.h"
#include "karst/formats/mesh_file.h"
#include "karst/formats/voxel_file.h"
#include "karst/gpu/renderer.h"
#include "karst/io/export.h"
#include "karst/io/map.h"
#include "karst/io/restyle.h"
#include "karst/liquid/liquids.h"
#include "karst/navigation/navigation.h"
#include "karst/net/client.h"
#include "karst/net/server.h"
#include "karst/net/transport.h"
#include "karst/physics/collapse.h"
#include "karst/physics/physics.h"
#include "karst/render/display.h"
#include "karst/render/modelling_view.h"
#include "karst/render/path_tracer.h"
#include "karst/scene/presets.h"
#include "karst/sprite/framing.h"
#include "karst/voxel/asset_edit.h"
#include "karst/world/world.h"
#include "support/scratch_folder.h"

/// It works in a folder that has "deer.vox" and "home.karst".
class Reader : public testing::Test {
protected:
    Reader();
    void SetUp() override;
    ~Reader() override;

    /// True for two frames.
    bool playing() { return frames_left_-- > 0; }
    /// For what a game would tell its player. Nothing should go wrong here.
    static void show(const std::string& message);
    static void draw(const std::shared_ptr<const karst::ChunkMesh>& /*mesh*/) {}
    static void play_a_knock(const karst::ContactEvent& /*event*/) {}

    std::unique_ptr<karst::JobSystem> jobs = karst::make_thread_pool();
    karst::Scene scene;
    karst::MaterialTable& materials = scene.materials;
    karst::MaterialId bedrock, ground, skin;
    karst::World world;
    karst::LoaderId player;
    karst::Snapshot snapshot;
    karst::Volume volume;
    karst::Models models;
    karst::ModelId model;

    glm::dvec3 eye{0, 20, 30}, forward{0, -1, -1}, foot{0}, place{0, 3, 0};
    karst::Camera camera{eye};
    karst::Ray ray{eye, forward};
    karst::ImageSize window_size{32, 18};
    std::map<karst::MaterialId, std::int64_t> inventory;
    double seconds = 1.0 / 60, heading = 90;
    int frame = 0;
    bool hurt = true, space = false;
    /// To a server on loopback that never answers.
    std::string pasted_invitation() { return karst::must(listener_.invitation()); }

private:
    karst::net::Listener listener_ = karst::must(karst::net::Listener::open());
    int frames_left_ = 2;
    karst::test::ScratchFolder folder_;
    std::filesystem::path folder_before_ = std::filesystem::current_path();
};
