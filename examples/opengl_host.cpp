// Hands a world's meshes to a renderer of one's own, here in OpenGL ES 3.
// Usage: opengl-host [OUT.png]. It saves one frame, or with no file flies until the window is closed.
#include <GLES3/gl3.h>
#include <SDL.h>
#include <karst/core/color.h>
#include <karst/formats/image_file.h>
#include <karst/world/world.h>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <iostream>

namespace {

using namespace karst;

constexpr int width = 960, height = 540;

constexpr const char* vertex_source = R"(#version 300 es
    uniform mat4 clip_from_chunk;
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 color;
    out vec3 lit;
    void main() {
        gl_Position = clip_from_chunk * vec4(position, 1);
        lit = color;
    })";
constexpr const char* fragment_source = R"(#version 300 es
    precision mediump float;
    in vec3 lit;
    out vec4 pixel;
    void main() { pixel = vec4(pow(lit, vec3(1.0 / 2.2)), 1); })";

GLuint make_program() {
    const GLuint program = glCreateProgram();
    for (const auto& [kind, source] : {std::pair<GLenum, const char*>(GL_VERTEX_SHADER, vertex_source),
                                       {GL_FRAGMENT_SHADER, fragment_source}}) {
        const GLuint shader = glCreateShader(kind);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    return program;
}

/// One chunk's opaque faces, on the GPU.
class Buffers {
public:
    Buffers(const ChunkMesh& mesh, const MaterialTable& materials) {
        Triangles triangles;
        unpack(mesh.blocks.layer(Opacity::opaque), triangles, materials);
        std::vector<glm::vec3> positions;
        std::vector<glm::vec3> colors;
        for (const MeshVertex& vertex : triangles.vertices) {
            positions.push_back(vertex.position);
            const float sky = vertex.light[LightLevels::sky];
            colors.push_back(materials[vertex.material].color * vertex.shade * sky);
        }
        index_count_ = static_cast<GLsizei>(triangles.indices.size());

        glGenVertexArrays(1, &array_);
        glBindVertexArray(array_);
        glGenBuffers(3, buffers_.data());
        for (const GLuint attribute : {0, 1}) {
            upload(GL_ARRAY_BUFFER, buffers_[attribute], attribute == 0 ? positions : colors);
            glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
            glEnableVertexAttribArray(attribute);
        }
        upload(GL_ELEMENT_ARRAY_BUFFER, buffers_[2], triangles.indices);
    }
    Buffers(const Buffers&) = delete;
    Buffers& operator=(const Buffers&) = delete;
    ~Buffers() {
        glDeleteBuffers(3, buffers_.data());
        glDeleteVertexArrays(1, &array_);
    }

    void draw() const {
        glBindVertexArray(array_);
        glDrawElements(GL_TRIANGLES, index_count_, GL_UNSIGNED_INT, nullptr);
    }

private:
    template <class T>
    static void upload(GLenum target, GLuint buffer, const std::vector<T>& items) {
        glBindBuffer(target, buffer);
        glBufferData(target, static_cast<GLsizeiptr>(std::span(items).size_bytes()), items.data(),
                     GL_STATIC_DRAW);
    }

    GLuint array_ = 0;
    std::array<GLuint, 3> buffers_{};
    GLsizei index_count_ = 0;
};

class ChunkRenderer {
public:
    /// A mesh that has not changed keeps its pointer, so only the others are uploaded.
    void follow(const Meshes& meshes, const MaterialTable& materials) {
        auto old = std::exchange(uploaded_, {});
        for (const std::shared_ptr<const ChunkMesh>& mesh : meshes.chunks()) {
            uploaded_.insert(old.extract(mesh));
            uploaded_.try_emplace(mesh, *mesh, materials);
        }
    }

    void draw(glm::dvec3 eye) const {
        glClearColor(0.5f, 0.7f, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        glEnable(GL_CULL_FACE);
        glUseProgram(program_);
        const glm::dmat4 clip_from_world = glm::perspective(1.0, double{width} / height, 1.0, 4096.0) *
                                           glm::lookAt(eye, eye + glm::dvec3(0, -0.3, -1), {0, 1, 0});
        for (const auto& [mesh, buffers] : uploaded_) {
            // In doubles until the eye has been taken off, so that nothing shakes far from the origin.
            const glm::dmat4 moved = glm::translate(clip_from_world, glm::dvec3(mesh->key.box().min.vec()));
            const glm::mat4 clip_from_chunk(glm::scale(moved, glm::dvec3(1 << mesh->key.level)));
            glUniformMatrix4fv(glGetUniformLocation(program_, "clip_from_chunk"), 1, GL_FALSE,
                               glm::value_ptr(clip_from_chunk));
            buffers.draw();
        }
    }

private:
    GLuint program_ = make_program();
    std::map<std::shared_ptr<const ChunkMesh>, Buffers> uploaded_;
};

Image read_screen() {
    std::vector<std::array<std::uint8_t, 4>> bytes(std::size_t{width} * height);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    Image image(width, height);
    for (int i = 0; i < width * height; ++i)
        image.at(i % width, height - 1 - i / width) = {to_linear({bytes[i][0], bytes[i][1], bytes[i][2]}), 1};
    return image;
}

SDL_Window* open_window() {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    SDL_Window* const window = SDL_CreateWindow("Karst in OpenGL", SDL_WINDOWPOS_CENTERED,
                                                SDL_WINDOWPOS_CENTERED, width, height, SDL_WINDOW_OPENGL);
    if (window == nullptr || SDL_GL_CreateContext(window) == nullptr)
        throw std::runtime_error(std::string("there is no OpenGL ES 3: ") + SDL_GetError());
    return window;
}

}  // namespace

int main(int argc, char** argv) try {
    SDL_Window* const window = open_window();
    Scene scene;
    const MaterialId grass = must(scene.materials.add({.name = "grass", .color = {0.15, 0.45, 0.08}}));
    scene.shape = field::heightfield(50 * field::noise2({.size = 200, .octaves = 4})).as(grass);
    const auto jobs = make_thread_pool();
    World world = must(World::create(scene, {.jobs = jobs.get(), .trees = false}));
    glm::dvec3 eye(0, 60, 0);
    const LoaderId loader = must(world.add_loader(
        {.position = eye, .view_distance = 768, .chunks_across = 6, .mesher = Mesher::blocks}));
    world.wait();

    ChunkRenderer renderer;
    for (; !SDL_QuitRequested(); eye.z -= 0.5) {
        must(world.move_loader(loader, eye));
        world.update();
        renderer.follow(must(world.meshes(loader)), scene.materials);
        renderer.draw(eye);
        if (argc > 1) {
            must(write_image(argv[1], read_screen()));
            break;
        }
        SDL_GL_SwapWindow(window);
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
