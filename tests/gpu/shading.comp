// Compiles only if the shading headers are valid GLSL.
#version 460

#include "render/shading/daylight.h"
#include "render/shading/fog.h"
#include "render/shading/pattern.h"
#include "render/shading/surface.h"
#include "render/shading/tone.h"

void main() {}
