// Blends a puff over the picture. It thins out towards its rim, and where it nears a voxel, so that neither
// shows as an edge. The G-buffer's motion is bound as `source`.
#version 460

#include "gpu/shaders/common/resources.glsl"

layout(location = 0) in vec2 on_board;
layout(location = 1) flat in vec4 radiance;
layout(location = 2) flat in vec2 depth;

layout(location = 0) out vec4 color_out;

void main() {
    const float inside = max(1.0 - dot(on_board, on_board), 0.0);
    const float clearance = (texelFetch(source, ivec2(gl_FragCoord.xy), 0).w - depth.x) / depth.y;
    color_out = vec4(radiance.rgb, 1) * (radiance.a * inside * inside * clamp(clearance, 0.0, 1.0));
}
