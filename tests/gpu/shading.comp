// Compiles only if the shading headers are valid GLSL.
#version 460

#include "render/shading/daylight.h"
#include "render/shading/random.h"
#include "render/shading/surface.h"
#include "render/shading/tone.h"

void main() {}
