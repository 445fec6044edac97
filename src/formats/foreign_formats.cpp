// Names the formats that people who work with voxels have, and that Karst does not read. Most signatures of
// voxel editors are those that the vengi project lists, and that its sample files have.
#include "formats/foreign_formats.h"

#include <algorithm>
#include <array>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    std::string_view what, advice;
    std::string_view extensions{};  ///< With spaces between them.
    std::string_view signatures{};  ///< The ways that it starts, with '|' between them.
    std::string_view mark{};        ///< Words near its start, which tell it from others with its signature.
};

constexpr std::string_view as_voxels = "export it as .vox or .qb", as_mesh = "export it as .glb or .obj",
                           as_points = "export it as .ply", as_png = "save it as a PNG",
                           as_schematic = "export the build as a schematic", unpack_first = "unpack it first";
constexpr std::string_view zip_start = "PK\x03\x04";

/// Of those that share a signature, the ones with a mark come first.
constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"a Build engine KVX model (.kvx)", as_voxels, ".kvx"},
    {"a Voxlap KV6 model (.kv6)", as_voxels, ".kv6", "Kvxl"},
    {"a Voxlap animation (.kfa)", as_voxels, ".kfa", "Kwlk"},
    {"a Command & Conquer model (.vxl)", as_voxels, "", "Voxel Animation"},
    {"an Ace of Spades or Voxlap map (.vxl)", as_voxels, ".vxl", "\x00\x20\x07\x09"sv},
    {"a Qubicle tree (.qbt)", as_voxels, ".qbt", "QB 2"},
    {"a Qubicle project (.qbcl)", as_voxels, ".qbcl", "QBCL"},
    {"a Qubicle Exchange file (.qef)", as_voxels, ".qef", "Qubicle Exchange Format"},
    {"a VoxEdit model (.vxm)", as_voxels, ".vxm", "VXM"},
    {"a VoxEdit rig (.vxr)", as_voxels, ".vxr", "VXR"},
    {"a VoxEdit animation (.vxa)", as_voxels, ".vxa", "VXA"},
    {"a VoxEdit block (.vxb)", as_voxels, ".vxb", "VXB1"},
    {"a VoxEdit tile map (.vxt)", as_voxels, ".vxt", "VXT1"},
    {"a VoxEdit collection (.vxc)", as_voxels, ".vxc"},
    {"a Cube World model (.cub)", as_voxels, ".cub"},
    {"a vengi scene (.vengi)", as_voxels, ".vengi", "VENG"},
    {"a Voxel Max project (.vmax)", as_voxels, ".vmax .vmaxb", zip_start, ".vmax"},
    {"a Cubzh model (.3zh)", as_voxels, ".3zh", "CUBZH!"},
    {"a Particubes model (.pcubes)", as_voxels, ".pcubes .particubes", "PARTICUBES!"},
    {"a MagicaVoxel XRAW volume (.xraw)", as_voxels, ".xraw", "XRAW"},
    {"a BenVoxel model (.ben)", as_voxels, ".ben", "BENV"},
    {"an AniVoxel model (.voxa)", as_voxels, ".voxa", "VOXA"},
    {"a Chronovox model (.csm)", as_voxels, ".csm .nvm", ".CSM|.NVM"},
    {"a Voxel Builder model (.vbx)", as_voxels, ".vbx", "; Voxel Builder"},
    {"an AnimaToon scene (.scn)", as_mesh, ".scn .pscn"},
    {"a KenShape model (.kenshape)", as_voxels, ".kenshape"},
    {"a StarMade blueprint", as_voxels, ".sment .smd2 .smd3 .smtpl"},
    {"Goxel's list of voxels as text", "save it as .gox", "", "# Goxel", "# One line per voxel"},
    {"an OpenVDB volume (.vdb)", as_mesh, ".vdb", " BDV\0\0\0\0"sv},
    {"a NanoVDB volume (.nvdb)", as_mesh, ".nvdb", "NanoVDB"},
    {"a medical volume", as_mesh, ".nrrd .nii .dcm .mha .mhd", "NRRD000"},

    {"a region of a Minecraft world (.mca)",
     "as a world it needs a name that ends in .mca, and as a model it must be converted first", ".mca"},
    {"a chunk of a Minecraft world (.mcc)", "open the world's folder", ".mcc"},
    {"a region of a Minecraft world from before 1.2 (.mcr)", "the game converts the world when it opens it",
     ".mcr"},
    {"a Minecraft Bedrock world (.mcworld)", "export the build as a .mcstructure", ".mcworld .mctemplate",
     zip_start, "levelname.txt"},
    {"a zipped Minecraft world",
     "it opens as a world if the zip is whole, and as a model it must be converted first", "", zip_start,
     "level.dat"},
    {"a Minecraft Bedrock add-on", unpack_first, ".mcpack .mcaddon"},
    {"an Axiom blueprint (.bp)", as_schematic, ".bp", "\x0A\xE5\xBB\x36"},
    {"an Amulet construction", as_schematic, ".construction", "constrct"},
    {"a WorldEdit schematic for Luanti (.we)", "save it with //mtschemcreate", ".we .wem",
     "5:return|4:return|5:local|4:local"},

    {"a LAS or LAZ point cloud", as_points, ".las .laz", "LASF"},
    {"an E57 point cloud", as_points, ".e57", "ASTM-E57"},
    {"a PCD point cloud", as_points, ".pcd", "# .PCD|VERSION .7|VERSION 0.7"},
    {"a point cloud as plain text", as_points, ".xyz .xyzrgb .pts .ptx"},
    {"a packed file of Gaussian splats", as_points, ".splat .ksplat .spz .sog", "NGSP"},

    {"an FBX scene", as_mesh, ".fbx", "Kaydara FBX|; FBX"},
    {"a Blender project", as_mesh, ".blend", "BLENDER"},
    {"a 3MF model", as_mesh, ".3mf", zip_start, "3dmodel.model"},
    {"a COLLADA scene (.dae)", as_mesh, ".dae", "<", "<COLLADA"},
    {"a USD scene", as_mesh, ".usd .usda .usdc", "#usda 1|PXR-USDC"},
    {"a USDZ scene", as_mesh, ".usdz", zip_start, ".usdc"},
    {"a Blockbench project (.bbmodel)", as_mesh, ".bbmodel"},
    {"a 3D Studio scene", as_mesh, ".3ds .max"},
    {"an OFF mesh", as_mesh, ".off", "OFF\n|OFF\r|COFF"},
    {"a VRML or X3D scene", as_mesh, ".wrl .x3d", "#VRML V"},
    {"an AMF model", as_mesh, ".amf", "<", "<amf"},
    {"a STEP or IGES model", as_mesh, ".step .stp .iges .igs", "ISO-10303-21"},
    {"a SketchUp model", as_mesh, ".skp"},
    {"an Alembic scene", as_mesh, ".abc", "Ogawa"},
    {"a Draco mesh (.drc)", as_mesh, ".drc", "DRACO"},
    {"a Quake model or map", as_mesh, ".md2 .md3 .bsp", "IDPO|IDP2|IDP3|IBSP"},
    {"a model of LEGO bricks", as_mesh, ".ldr .mpd .lxf .lxfml"},
    {"the material library of an OBJ mesh", "open the .obj file", ".mtl"},

    {"a JPEG picture", as_png, "", "\xFF\xD8\xFF"},
    {"a GIF picture", as_png, "", "GIF8"},
    {"a TIFF picture", as_png, "", "II*\0|MM\0*"sv},
    {"a WebP picture", as_png, ".webp", "RIFF", "WEBPVP8"},
    {"a BMP picture", as_png, ".bmp"},
    {"a TGA picture", as_png, ".tga"},
    {"a KTX texture", as_png, ".ktx .ktx2", "\xABKTX "},
    {"a DDS texture", as_png, ".dds", "DDS "},
    {"a Photoshop picture", as_png, ".psd", "8BPS"},
    {"an Aseprite sprite", as_png, ".ase .aseprite"},
    {"an OpenEXR picture", as_png, "", "\x76\x2F\x31\x01"},
    {"a Radiance picture (.hdr)", "use it as an environment", "", "#?RADIANCE|#?RGBE"},

    {"a zip archive that is cut short or has no Minecraft world", unpack_first, "", zip_start},
    {"a RAR archive", unpack_first, "", "Rar!"},
    {"a 7-Zip archive", unpack_first, "", "7z\xBC\xAF"},
    {"a compressed file", unpack_first, ".gz .tgz .bz2 .xz .zst", "\xFD\x37zXZ|\x28\xB5\x2F\xFD"},
    {"an SQLite database, such as a saved world", "open it as a world", "", "SQLite format 3"},
    {"a Git LFS pointer", "run 'git lfs pull' to get the real file", "", "version https://git-lfs"},
    {"a web page", "download the file itself", "", "<!DOCTYPE html|<!doctype html|<html"},
});

[[noreturn]] void refuse_as(const ForeignFormat& format) {
    throw_error(ErrorCode::wrong_format, "it is {}, which Karst cannot read; {}", format.what, format.advice);
}

bool has_signature(const ForeignFormat& format, std::string_view raw) {
    // Text may start with a byte order mark and with blank lines.
    std::string_view text = raw.substr(raw.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    for (std::string_view signatures = format.signatures; !signatures.empty();) {
        const std::string_view signature = take_until(signatures, '|');
        if (raw.starts_with(signature) || text.starts_with(signature))
            return raw.find(format.mark) != std::string_view::npos;
    }
    return false;
}

/// A KVX file gives a length, three sides and a pivot, and then two tables. The first entry of those is their
/// own size (Ken Silverman's slab6.txt).
bool has_kvx_header(std::span<const std::uint8_t> start, std::uint64_t size) {
    ByteReader in(start);
    const std::uint64_t length = in.u32();
    const std::array<std::uint64_t, 3> sides{in.u32(), in.u32(), in.u32()};
    in.bytes(12);
    const std::uint64_t tables = in.u32();
    return std::ranges::min(sides) >= 1 && std::ranges::max(sides) <= 1024 && tables < length &&
           length < size && tables == 4 * (sides[0] + 1) + 2 * sides[0] * (sides[1] + 1);
}

/// A region starts with 1,024 entries. Each is 0, or the first sector of a chunk and its number of sectors.
bool has_region_header(std::span<const std::uint8_t> start, std::uint64_t size) {
    constexpr std::size_t sector_bytes = 4096;
    if (start.size() <= 2 * sector_bytes || size % sector_bytes != 0) return false;
    bool has_chunk = false;
    for (std::size_t at = 0; at < sector_bytes; at += 4) {
        const std::uint64_t first = start[at] << 16 | start[at + 1] << 8 | start[at + 2];
        const std::uint64_t count = start[at + 3];
        if (first + count == 0) continue;
        if (first < 2 || count == 0 || first + count > size / sector_bytes) return false;
        has_chunk = true;
    }
    return has_chunk;
}

}  // namespace

void refuse_foreign_content(std::span<const std::uint8_t> start, std::uint64_t size,
                            std::string_view extension) {
    const std::string_view raw = ByteReader(start).text(start.size());
    // Many formats are zip archives, and the names inside may lie beyond the start.
    if (raw.starts_with(zip_start)) refuse_foreign_extension(extension);
    for (const ForeignFormat& format : foreign_formats) {
        if (has_signature(format, raw)) refuse_as(format);
    }
    if (has_kvx_header(start, size)) refuse_foreign_extension(".kvx");
    if (has_region_header(start, size)) refuse_foreign_extension(".mca");
}

void refuse_foreign_grid(std::span<const std::uint8_t> start, std::uint64_t size) {
    ByteReader in(start);
    const std::array<std::uint64_t, 3> sides{in.u32(), in.u32(), in.u32()};
    if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > 4096) return;
    const std::uint64_t cells = sides[0] * sides[1] * sides[2];
    // Voxlap has a byte for each cell and then a palette, and Cube World has three bytes for each cell.
    if (size == 12 + cells + 768)
        throw_error(ErrorCode::wrong_format, "it is a Voxlap or SLAB6 .vox, not a MagicaVoxel one; {}",
                    as_voxels);
    if (size == 12 + 3 * cells) refuse_foreign_extension(".cub");
}

void refuse_foreign_extension(std::string_view extension) {
    for (const ForeignFormat& format : foreign_formats) {
        for (std::string_view rest = format.extensions; !rest.empty();) {
            if (take_word(rest) == extension) refuse_as(format);
        }
    }
}

}  // namespace karst
