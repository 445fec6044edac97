#include "physics/body_records.h"

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/checks.h"
#include "save/archive.h"

namespace karst::physics {
namespace {

constexpr const char* key = "karst.bodies";
constexpr unsigned version = 1;

struct Record {
    InstanceId id;
    BodyOptions options;
    Motion motion;
    bool owns_model = false;
};

template <class Archive>
void describe(Archive& archive, Record& record) {
    BodyOptions& o = record.options;
    // 0 for none.
    unsigned kind = o.shape ? static_cast<unsigned>(o.shape->kind) + 1 : 0;
    archive(record.id.number, kind);
    if (kind > static_cast<unsigned>(Solid::Kind::capsule) + 1) save::damaged("a shape in it is unknown");
    if (Archive::reading && kind > 0) o.shape = Solid{static_cast<Solid::Kind>(kind - 1)};
    if (o.shape) archive(o.shape->size);
    archive(o.mass, o.friction, o.bounce, o.gravity, o.fixed, record.owns_model, record.motion.velocity,
            record.motion.spin);
}

}  // namespace

void write_bodies(const Simulation& simulation, bool with_motion, Edit& edit) {
    std::vector<Record> records;
    records.reserve(simulation.bodies.size());
    for (const auto& [id, body] : simulation.bodies)
        records.push_back({id, body.options, with_motion ? body.motion : Motion(), body.owns_model});
    const save::Bytes bytes = records.empty() ? save::Bytes() : save::encode(version, records);
    edit.set_data(key, {bytes.begin(), bytes.end()});
}

Result<> read_bodies(Simulation& simulation) {
    const Result<std::string> text = simulation.world.data(key);
    if (!text) return pass_on(text);
    if (text->empty()) return {};
    const save::Bytes bytes(text->begin(), text->end());
    const Result<> read = guarded([&]() -> Result<> {
        save::Reader reader(bytes);
        if (reader.read<unsigned>() != version) return fail("they were stored by a newer Karst");
        for (const Record& record : reader.read<std::vector<Record>>()) {
            for (const Result<>& checked : {check(record.options), check(record.motion)}) {
                if (!checked) return checked;
            }
            if (const auto body = simulation.add(record.id, record.options, record.motion))
                (*body)->owns_model = record.owns_model;
        }
        reader.expect_end();
        return {};
    });
    if (!read) return fail("the world's bodies cannot be read: {}", read.error().message);
    return {};
}

}  // namespace karst::physics
